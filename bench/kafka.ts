// One execution for each Kafka record, beside the webhook relay: `npx tsx bench/kafka.ts [RECORDS]`.
import { startKafka } from "../test/support/servers/kafka.ts";
import { fillTopic, kafkaTrigger, rateMeter } from "./support/kafka.ts";
import { sendLoad } from "./support/load.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs } from "./support/usage.ts";

const records = sizeArgument(150_000);
using sink = await startSink();

async function fromWebhooks(): Promise<Record<string, number>> {
  await using service = await startTripline({ flows: [relayFlow(sink.url)] });
  const { perSecond } = await sendLoad({ url: service.hookUrl("relay"), sink, events: records });
  return { "events/s": perSecond, "CPU ms/event": cpuMs([service.pid]) / records };
}

async function fromKafka(): Promise<Record<string, number>> {
  await using kafka = await startKafka();
  await fillTopic(kafka.broker, "orders", records);
  const meter = rateMeter(records);
  sink.onBody = () => meter.count(1);
  const relay = JSON.parse(JSON.stringify(relayFlow(sink.url)).replaceAll("trigger.body", "trigger.value"));
  await using service = await startTripline({
    flows: [{ ...relay, triggers: [kafkaTrigger(kafka.broker, "orders")] }],
  });
  return { "events/s": await meter.perSecond, "CPU ms/event": cpuMs([service.pid]) / records };
}

const webhook = await fromWebhooks();
const kafka = await fromKafka();
printTable({ kafka, webhook });
console.log(
  `Kafka runs at ${((kafka["events/s"] ?? 0) / (webhook["events/s"] ?? 0)).toFixed(2)} of the relay's rate. Target: 1.`,
);
