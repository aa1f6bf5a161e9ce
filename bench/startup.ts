// From process start to the first accepted event, beside BullMQ with Redis: `npx tsx bench/startup.ts [FLOWS]`.
import { setTimeout as sleep } from "node:timers/promises";
import { startBullRelay } from "./support/bullmq.ts";
import { sendLoad } from "./support/load.ts";
import { median, printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs, memoryMiB } from "./support/usage.ts";

const ROUNDS = 5;
const FEW_FLOWS = 10;
const SETTLE_MS = 1000;
const manyFlows = sizeArgument(1000);

interface Start {
  ms: number;
  cpu: number;
  memory: number;
}

await using sink = await startSink();

async function firstEvent(url: string, startMs: number, pids: number[]): Promise<Start> {
  const began = performance.now();
  const { refused } = await sendLoad({ url, events: 1, connections: 1 });
  if (refused > 0) throw new Error(`${url} refused its first event.`);
  const [ms, cpu] = [startMs + performance.now() - began, cpuMs(pids)];
  await sleep(SETTLE_MS);
  return { ms, cpu, memory: memoryMiB(pids) };
}

async function bullmq(): Promise<Start> {
  await using relay = await startBullRelay(sink.url);
  return await firstEvent(relay.url, relay.startMs, relay.pids);
}

/** On a new data folder, so every flow is also stored for the first time. */
async function tripline(count: number): Promise<Start> {
  const flows = Array.from({ length: count }, (_, index) =>
    relayFlow(`${sink.url}?flow=${index}`, { id: `flow${index}` }),
  );
  await using service = await startTripline({ flows });
  return await firstEvent(service.hookUrl("flow0"), service.startMs, [service.pid]);
}

const starts: Record<"peer" | "few" | "many", Start[]> = { peer: [], few: [], many: [] };
for (let round = 0; round < ROUNDS; round++) {
  starts.peer.push(await bullmq());
  starts.few.push(await tripline(FEW_FLOWS));
  starts.many.push(await tripline(manyFlows));
}

const middle = (of: Start[], figure: keyof Start): number => median(of.map((start) => start[figure]));
const row = (of: Start[]): Record<string, number> => ({
  "first event, ms": middle(of, "ms"),
  "CPU, ms": middle(of, "cpu"),
  "idle, MiB": middle(of, "memory"),
});
const ratio = (first: Start[], second: Start[]): string => (middle(first, "ms") / middle(second, "ms")).toFixed(2);

printTable({
  "BullMQ with Redis": row(starts.peer),
  [`Tripline, ${FEW_FLOWS} flows`]: row(starts.few),
  [`Tripline, ${manyFlows} flows`]: row(starts.many),
});
console.log(`Tripline takes ${ratio(starts.few, starts.peer)}x BullMQ's time (target: at most 1.5x).`);
console.log(`${manyFlows} flows take ${ratio(starts.many, starts.few)}x the time of ten (target: at most 3x).`);
