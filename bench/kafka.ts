// One execution for each Kafka record, beside the webhook relay: `npx tsx bench/kafka.ts [RECORDS]`.
import { startKafka } from "../test/support/servers/kafka.ts";
import { fillTopic, kafkaTrigger, rateMeter } from "./support/kafka.ts";
import { sendLoad } from "./support/load.ts";
import { combine, type Figures, median, printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs } from "./support/usage.ts";

const ROUNDS = 3;
const records = sizeArgument(150_000);
using sink = await startSink();
await using server = await startKafka();
await fillTopic(server.broker, "orders", records);

async function fromWebhooks(): Promise<Figures> {
  await using service = await startTripline({ flows: [relayFlow(sink.url)] });
  const { perSecond } = await sendLoad({ url: service.hookUrl("relay"), sink, events: records });
  return { "events/s": perSecond, "CPU ms/event": cpuMs([service.pid]) / records };
}

async function fromKafka(): Promise<Figures> {
  const meter = rateMeter(records);
  sink.onBody = () => meter.count(1);
  const relay = JSON.parse(JSON.stringify(relayFlow(sink.url)).replaceAll("trigger.body", "trigger.value"));
  await using service = await startTripline({
    flows: [{ ...relay, triggers: [kafkaTrigger(server.broker, "orders")] }],
  });
  return { "events/s": await meter.perSecond, "CPU ms/event": cpuMs([service.pid]) / records };
}

const webhookRounds: Figures[] = [];
const kafkaRounds: Figures[] = [];
for (let round = 0; round < ROUNDS; round++) {
  webhookRounds.push(await fromWebhooks());
  kafkaRounds.push(await fromKafka());
}
const webhook = combine(webhookRounds, median);
const kafka = combine(kafkaRounds, median);
console.log(`Medians of ${ROUNDS} rounds of ${records} events.`);
printTable({ kafka, webhook });
console.log(
  `Kafka runs at ${((kafka["events/s"] ?? 0) / (webhook["events/s"] ?? 0)).toFixed(2)} of the relay's rate. Target: 1.`,
);
