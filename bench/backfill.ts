// A backfill beside the relay, and the cost of finishing a window with few and with many waiting:
// `npx tsx bench/backfill.ts [WINDOWS]`.
import { setTimeout as sleep } from "node:timers/promises";
import { sendLoad } from "./support/load.ts";
import { percentile, printTable, sizeArgument } from "./support/report.ts";
import { type BenchFlow, type BenchService, relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs, memoryMiB } from "./support/usage.ts";

const MINUTE = 60_000;
const START = Date.parse("2020-01-01");
const FEW_WAITING = 100;

const windows = sizeArgument(100_000);
const tasks = [{ id: "noop", type: "core.debug.Return", format: "{{ trigger.date }}" }];
const minute = (index: number): string => new Date(START + index * MINUTE).toISOString();

function windowFlow(id: string, count: number, keys: object): BenchFlow {
  const series = { size: "PT1M", startTime: minute(0), endTime: minute(count), ...keys };
  return { id, triggers: [{ id: "time", type: "core.trigger.TumblingWindow", ...series }], tasks };
}

async function call(service: BenchService, path: string, body?: object) {
  const post = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await service.api(path, body && post);
  if (!response.ok) throw new Error(`${path}: ${await response.text()}`);
  return JSON.parse(await response.text());
}

/** Runs the first `count` windows of a flow whose windows all count as done. */
async function backfill(service: BenchService, flow: string, count: number) {
  const path = `/triggers/bench/${flow}/time/backfill`;
  while (!(await call(service, `/triggers/bench/${flow}/time/windows/summary`)).counts.SUCCESS) await sleep(100);
  const began = { time: performance.now(), cpu: cpuMs([service.pid]) };
  const memory: number[] = [];
  await call(service, path, { start: minute(0), end: minute(count - 1), rerun: true, concurrency: 64 });
  for (;;) {
    await sleep(100);
    const [{ status, done, failed }] = (await call(service, path)).results;
    memory.push(memoryMiB([service.pid]));
    if (status !== "FINISHED") continue;
    if (done !== count || failed > 0) throw new Error(`${done} of ${count} windows ran, and ${failed} failed.`);
    return {
      "per second": (1000 * count) / (performance.now() - began.time),
      "CPU ms each": (cpuMs([service.pid]) - began.cpu) / count,
      "MiB a quarter in": memory[Math.floor(memory.length / 4)] ?? 0,
      "MiB at the end": memory.at(-1) ?? 0,
    };
  }
}

async function measureRelay(): Promise<number> {
  using sink = await startSink();
  await using service = await startTripline({ flows: [relayFlow(sink.url)] });
  await sendLoad({ url: service.hookUrl("relay"), sink, events: Math.ceil(windows / 8) });
  return (await sendLoad({ url: service.hookUrl("relay"), sink, events: windows })).perSecond;
}

async function besideRelay(): Promise<void> {
  const relayRate = await measureRelay();
  using sink = await startSink();
  const post = { id: "post", type: "core.http.Request", uri: sink.url, method: "POST", body: '"{{ trigger.date }}"' };
  const tick = { id: "tick", type: "core.trigger.Schedule", cron: "* * * * * *", withSeconds: true };
  const flows = [
    windowFlow("load", windows, { doneUntil: minute(windows) }),
    { id: "live", triggers: [tick], tasks: [post] },
  ];
  await using service = await startTripline({ flows });
  await backfill(service, "load", Math.ceil(windows / 8));
  const lateness: number[] = [];
  sink.onBody = (body) => lateness.push(Date.now() - Date.parse(JSON.parse(body)));
  const figures = await backfill(service, "load", windows);

  console.log(`A backfill of ${windows} windows, 64 at a time. It has to reach half the relay's rate.`);
  printTable({
    backfill: { ...figures, "latest live slot, ms": percentile(lateness, 100) },
    relay: { "per second": relayRate },
    ratio: { "per second": figures["per second"] / relayRate },
  });
}

/** The waiting windows depend on the same trigger, but on times past its end, so that none is ever released. */
async function withWaiting(waiting: number) {
  const count = Math.ceil(windows / 5);
  const dependsOn = [{ flowId: "load", triggerId: "time", offset: `PT${count}M` }];
  const flows = [windowFlow("load", count, { doneUntil: minute(count) }), windowFlow("after", waiting, { dependsOn })];
  await using service = await startTripline({ flows });
  while ((await call(service, "/triggers/bench/after/time/windows/summary")).counts.WAITING !== waiting)
    await sleep(500);
  await backfill(service, "load", count);
  const { "per second": rate, "CPU ms each": cpu } = await backfill(service, "load", count);
  return { "per second": rate, "CPU ms each": cpu };
}

await besideRelay();
const few = await withWaiting(FEW_WAITING);
const many = await withWaiting(windows);
console.log("Finishing a window has to cost the same however many wait.");
printTable({
  [`${FEW_WAITING} waiting`]: few,
  [`${windows} waiting`]: many,
  ratio: { "CPU ms each": many["CPU ms each"] / few["CPU ms each"] },
});
