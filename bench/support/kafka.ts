import { Kafka, logLevel, Partitioners } from "kafkajs";
import { loadKafkaJs } from "../../src/connectors/kafka/library.ts";
import { orderBody } from "./load.ts";

const AT_ONCE = 1000;
const PARTITIONS = 3;

export function kafkaClient(broker: string): Kafka {
  // The baseline gets the mended timer too.
  loadKafkaJs();
  return new Kafka({ brokers: [broker], logLevel: logLevel.NOTHING });
}

/** Makes a topic that holds so many of the relay's events. */
export async function fillTopic(broker: string, topic: string, count: number): Promise<void> {
  const kafka = kafkaClient(broker);
  const admin = kafka.admin();
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await Promise.all([admin.connect(), producer.connect()]);
  await admin.createTopics({ topics: [{ topic, numPartitions: PARTITIONS }], waitForLeaders: false });
  const filler = "-".repeat(80);
  for (let first = 0; first < count; first += AT_ONCE) {
    const length = Math.min(AT_ONCE, count - first);
    const messages = Array.from({ length }, (_, index) => ({ value: orderBody(first + index, filler) }));
    await producer.send({ topic, messages });
  }
  await Promise.all([admin.disconnect(), producer.disconnect()]);
}

export function kafkaTrigger(broker: string, topic: string, keys: object = {}): object {
  const properties = { "bootstrap.servers": broker, "auto.offset.reset": "earliest" };
  return {
    id: "read",
    type: "kafka.RealtimeTrigger",
    topic,
    groupId: crypto.randomUUID(),
    properties,
    valueDeserializer: "JSON",
    ...keys,
  };
}

/** Counts records, and gives their rate from the first that is counted to the last. */
export function rateMeter(total: number): { count(records: number): void; perSecond: Promise<number> } {
  let first: { at: number; records: number } | undefined;
  let counted = 0;
  let finish = (_rate: number): void => {};
  return {
    count(records) {
      first ??= { at: performance.now(), records };
      counted += records;
      if (counted >= total) finish(((counted - first.records) * 1000) / (performance.now() - first.at));
    },
    perSecond: new Promise((resolve) => {
      finish = resolve;
    }),
  };
}
