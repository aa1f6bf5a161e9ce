// Kafka records in batches of 1,000, beside a bare kafkajs consumer that syncs each batch to a file:
// `npx tsx bench/kafka-batch.ts [RECORDS]`.
import { mkdtemp, open, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startKafka } from "../test/support/servers/kafka.ts";
import { fillTopic, kafkaClient, kafkaTrigger, rateMeter } from "./support/kafka.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs } from "./support/usage.ts";

const SIZE = 1000;
const NEWLINE = Buffer.from("\n");
const records = Math.ceil(sizeArgument(500_000) / SIZE) * SIZE;

async function bare(broker: string): Promise<Record<string, number>> {
  const folder = await mkdtemp(join(tmpdir(), "tripline-bench-"));
  const file = await open(join(folder, "records"), "a");
  const consumer = kafkaClient(broker).consumer({ groupId: crypto.randomUUID(), maxWaitTimeInMs: 100 });
  const meter = rateMeter(records);
  await consumer.subscribe({ topic: "orders", fromBeginning: true });
  const cpuBefore = cpuMs([process.pid]);
  await consumer.run({
    async eachBatch({ batch }) {
      await file.write(Buffer.concat(batch.messages.flatMap(({ value }) => [value ?? NEWLINE, NEWLINE])));
      await file.sync();
      meter.count(batch.messages.length);
    },
  });
  const figures = {
    "records/s": await meter.perSecond,
    "CPU µs/record": ((cpuMs([process.pid]) - cpuBefore) * 1000) / records,
  };
  await Promise.all([consumer.disconnect(), file.close()]);
  await rm(folder, { recursive: true });
  return figures;
}

async function onTripline(broker: string): Promise<Record<string, number>> {
  using sink = await startSink();
  const meter = rateMeter(records);
  sink.onBody = (body) => meter.count(JSON.parse(body).count);
  const triggers = [kafkaTrigger(broker, "orders", { batch: { size: SIZE } })];
  const tasks = [
    { id: "report", type: "core.http.Request", uri: sink.url, method: "POST", body: '{"count": {{ trigger.count }}}' },
  ];
  await using service = await startTripline({ flows: [{ id: "batches", triggers, tasks }] });
  return { "records/s": await meter.perSecond, "CPU µs/record": (cpuMs([service.pid]) * 1000) / records };
}

await using kafka = await startKafka();
await fillTopic(kafka.broker, "orders", records);
// The first pass warms the broker up.
await bare(kafka.broker);
const kafkajs = await bare(kafka.broker);
const tripline = await onTripline(kafka.broker);
printTable({ tripline, kafkajs });
console.log(
  `Tripline runs at ${((tripline["records/s"] ?? 0) / (kafkajs["records/s"] ?? 0)).toFixed(2)} of the bare rate. Target: 0.5.`,
);
