import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;

/** Writes compressed and transactional batches with Kafka's own producer: BROKER TOPIC. */
public class WriteBatches {
  static String broker;
  static String topic;

  public static void main(String[] args) throws Exception {
    broker = args[0];
    topic = args[1];
    for (String compression : new String[] {"gzip", "snappy", "lz4", "zstd"}) {
      try (var producer = producer(Map.of("compression.type", compression))) {
        // Long enough for several blocks of each format.
        send(producer, compression, "x".repeat(200_000));
      }
    }
    try (var kept = transaction("kept"); var first = transaction("first"); var second = transaction("second")) {
      // This key has the same bytes as the marker that ends an aborted transaction.
      send(first, "\0\0\0\0", "aborted");
      send(second, "second", "aborted");
      send(kept, "committed", "");
      send(first, "first", "aborted");
      first.abortTransaction();
      second.abortTransaction();
      kept.commitTransaction();
      first.beginTransaction();
      send(first, "committed after an abort", "");
      first.commitTransaction();
    }
  }

  static void send(KafkaProducer<String, String> producer, String key, String value) throws Exception {
    producer.send(new ProducerRecord<>(topic, key, value)).get();
  }

  static KafkaProducer<String, String> transaction(String name) {
    var producer = producer(Map.of("transactional.id", topic + name));
    producer.initTransactions();
    producer.beginTransaction();
    return producer;
  }

  static KafkaProducer<String, String> producer(Map<String, Object> own) {
    var settings = new HashMap<>(own);
    settings.put("bootstrap.servers", broker);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }
}
