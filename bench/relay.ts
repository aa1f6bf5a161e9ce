// The relay on Tripline and on BullMQ, turn about: `npm run bench [EVENTS]`.
import { setTimeout as sleep } from "node:timers/promises";
import { startBullRelay } from "./support/bullmq.ts";
import { sendLoad } from "./support/load.ts";
import { combine, type Figures, median, printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline } from "./support/service.ts";
import { type Sink, startSink } from "./support/sink.ts";
import { cpuMs, memoryMiB } from "./support/usage.ts";

const ROUNDS = 3;
const events = sizeArgument(100_000);

async function measure(sink: Sink, url: string, pids: number[], startMs: number): Promise<Figures> {
  await sleep(2000);
  const idle = memoryMiB(pids);
  await sendLoad({ url, sink, events: Math.ceil(events / 8) });
  const light = await sendLoad({ url, sink, events: 100, rate: 20, connections: 4 });
  const cpuBefore = cpuMs(pids);
  const full = await sendLoad({ url, sink, events });
  const faults = [light, full].reduce((sum, { lost, doubled, refused }) => sum + lost + doubled + refused, 0);
  if (faults > 0) throw new Error(`${url} lost, doubled or refused events: ${JSON.stringify({ light, full })}`);
  return {
    "events/s": full.perSecond,
    "CPU ms/event": (cpuMs(pids) - cpuBefore) / events,
    "p50 ms at 20/s": light.p50,
    "p99 ms at 20/s": light.p99,
    "idle MiB": idle,
    "start ms": startMs,
  };
}

async function onTripline(sink: Sink): Promise<Figures> {
  await using service = await startTripline({ flows: [relayFlow(sink.url)] });
  return await measure(sink, service.hookUrl("relay"), [service.pid], service.startMs);
}

async function onBullMq(sink: Sink): Promise<Figures> {
  await using peer = await startBullRelay(sink.url);
  return await measure(sink, peer.url, peer.pids, peer.startMs);
}

using sink = await startSink();
const ours: Figures[] = [];
const theirs: Figures[] = [];
for (let round = 0; round < ROUNDS; round++) {
  ours.push(await onTripline(sink));
  theirs.push(await onBullMq(sink));
}
const tripline = combine(ours, median);
const bullmq = combine(theirs, median);
console.log(`Medians of ${ROUNDS} rounds of ${events} events. None was lost, doubled or refused.`);
printTable({ tripline, bullmq, ratio: combine([tripline, bullmq], ([first = 0, second = 0]) => first / second) });
