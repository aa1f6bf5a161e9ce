// One flow with a huge backlog must cost no memory and not slow another: `npx tsx bench/backlog.ts [QUEUED]`.
import { sendLoad } from "./support/load.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline, webhook } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { memoryMiB } from "./support/usage.ts";

const queued = sizeArgument(1_000_000);
const relayed = Math.ceil(queued / 10);

const stuck = {
  id: "stuck",
  concurrency: { limit: 1 },
  triggers: [webhook()],
  tasks: [{ id: "block", type: "core.flow.Sleep", duration: "P1D" }],
};

using sink = await startSink();
await using service = await startTripline({ flows: [relayFlow(sink.url), stuck] });

async function relay(): Promise<Record<string, number>> {
  const { perSecond, lost } = await sendLoad({ url: service.hookUrl("relay"), sink, events: relayed });
  return { "relay events/s": perSecond, lost, "memory MiB": memoryMiB([service.pid]) };
}

await relay();
const before = await relay();
const { perSecond, refused } = await sendLoad({ url: service.hookUrl("stuck"), events: queued });
console.log(`Queued ${queued - refused} executions at ${Math.round(perSecond)} a second.`);
printTable({ "no backlog": before, "with the backlog": await relay() });
