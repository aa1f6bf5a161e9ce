import { Kafka, logLevel, Partitioners } from "kafkajs";
import { startFaultProxy } from "../../support/servers/fault-proxy.ts";
import { freePort } from "../../support/servers/free-port.ts";
import { startKafka } from "../../support/servers/kafka.ts";
import type { TestEvent } from "./ledger.ts";
import { outbox } from "./outbox.ts";
import type { Source, SourceContext } from "./source.ts";

const NAME = "kafka";
const PARTITIONS = 6;

export async function kafka({ ledger, cleanup }: SourceContext): Promise<Source> {
  const [port, proxiedPort] = [await freePort(), await freePort()];
  const link = cleanup.use(await startFaultProxy(proxiedPort));
  const settings = {
    "advertised.listeners": `PLAINTEXT://127.0.0.1:${port},PROXIED://127.0.0.1:${link.port}`,
    "listener.security.protocol.map": "PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT,PROXIED:PLAINTEXT",
  };
  const server = cleanup.use(await startKafka({ port, settings, listeners: [`PROXIED://127.0.0.1:${proxiedPort}`] }));

  const client = new Kafka({ brokers: [server.broker], logLevel: logLevel.NOTHING });
  const admin = client.admin();
  await admin.connect();
  await admin.createTopics({ topics: [{ topic: NAME, numPartitions: PARTITIONS }], waitForLeaders: false });
  await admin.disconnect();
  const producer = client.producer({ createPartitioner: Partitioners.DefaultPartitioner, retry: { retries: 0 } });
  cleanup.defer(() => producer.disconnect());

  const ends = new Array<number>(PARTITIONS).fill(0);
  const produce = outbox<{ partition: number; events: TestEvent[] }>(ledger, 1, async ({ partition, events }) => {
    const messages = events.map((event) => ({ partition, value: event.isLeftOut ? "{" : JSON.stringify(event) }));
    await producer.connect();
    const [{ baseOffset }] = await producer.send({ topic: NAME, messages });
    // A try that seemed to fail may have left a whole copy before this one. Its records are events like any other.
    const end = Number(baseOffset) + events.length;
    for (let offset = ends[partition]; offset < end; offset++) {
      const event = events[(offset - ends[partition]) % events.length];
      ledger.noteSent(NAME, `${partition}:${offset}`, event, "INVALID");
    }
    ends[partition] = end;
  });

  function send(count: number): void {
    const issued = ledger.issue(NAME, count);
    const batches = ends.map((_, partition) => ({
      partition,
      events: issued.filter(({ n }) => n % PARTITIONS === partition),
    }));
    produce(batches.filter(({ events }) => events.length > 0));
  }

  const properties = {
    "bootstrap.servers": `127.0.0.1:${link.port}`,
    "auto.offset.reset": "earliest",
    // The group waits this long for each node that was killed. At the default it would do little else.
    "session.timeout.ms": "3000",
  };
  return {
    name: NAME,
    flow: {
      trigger: { type: "kafka.RealtimeTrigger", topic: NAME, valueDeserializer: "JSON", properties },
      event: "{{ trigger.partition }}:{{ trigger.offset }}",
      text: "{{ trigger.value.text }}",
      isBrief: "trigger.value.isBrief",
    },
    nameOf: ({ partition, offset }) => `${partition}:${offset}`,
    sender: { weight: 395, send },
    server,
    link,
  };
}
