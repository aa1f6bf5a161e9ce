// Many schedules due together beside as many delayed BullMQ jobs, then spread over a minute:
// `npx tsx bench/schedules.ts [SCHEDULES] [together|spread]`. It waits for the clock, so it takes about four minutes.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Sqlite from "better-sqlite3";
import { Queue, Worker } from "bullmq";
import { taskRunsOf } from "../src/store/queries/executions.ts";
import { startRedis } from "./support/bullmq.ts";
import { percentile, printTable, sizeArgument } from "./support/report.ts";
import { type BenchService, startTripline } from "./support/service.ts";
import { cpuMs } from "./support/usage.ts";

const MINUTE = 60_000;
const IDLE_MS = 5000;
/** As many as Tripline has by default. */
const WORKERS = 500;

const count = sizeArgument(10_000);
const only = process.argv[3];

const until = (time: number): Promise<void> => sleep(Math.max(0, time - Date.now()));
const summary = (delays: number[]) => ({
  "p50 ms": percentile(delays, 50),
  "p99 ms": percentile(delays, 99),
  "last ms": percentile(delays, 100),
});

function startSchedules(secondOf: (index: number) => number): Promise<BenchService> {
  const flows = Array.from({ length: count }, (_, index) => ({
    id: `flow_${index}`,
    triggers: [{ id: "tick", type: "core.trigger.Schedule", cron: `${secondOf(index)} * * * * *`, withSeconds: true }],
    tasks: [{ id: "noop", type: "core.debug.Return", format: "{{ trigger.date }}" }],
  }));
  return startTripline({ flows });
}

/** From each slot of that minute to the start of its first task, as the service itself recorded it. */
function delaysIn({ folder }: BenchService, minute: number): number[] {
  const database = new Sqlite(join(folder, "data", "tripline.db"), { readonly: true });
  const rows = database
    .prepare<[], { data: string; lastEntries: string }>(
      "SELECT data, lastEntries FROM executions x JOIN events e ON e.id = x.eventId WHERE state = 'SUCCESS'",
    )
    .all();
  database.close();
  const delays = rows.flatMap(({ data, lastEntries }) => {
    const slot = Date.parse(JSON.parse(data).date);
    const [task] = taskRunsOf(JSON.parse(lastEntries));
    return task && slot >= minute && slot < minute + MINUTE ? [task.startedAt - slot] : [];
  });
  if (delays.length !== count) throw new Error(`${delays.length} of ${count} schedules ran.`);
  return delays;
}

async function together() {
  await using service = await startSchedules(() => 0);
  const due = Math.ceil((Date.now() + 3 * IDLE_MS) / MINUTE) * MINUTE;
  await until(due - 2 * IDLE_MS);
  const beforeIdle = cpuMs([service.pid]);
  await until(due - IDLE_MS);
  const afterIdle = cpuMs([service.pid]);
  await until(due + 3 * IDLE_MS);
  return {
    ...summary(delaysIn(service, due)),
    "CPU ms": cpuMs([service.pid]) - afterIdle,
    "idle CPU %": (100 * (afterIdle - beforeIdle)) / IDLE_MS,
  };
}

async function spread() {
  await using service = await startSchedules((index) => index % 60);
  const from = Math.ceil((Date.now() + IDLE_MS) / 1000) * 1000;
  await until(from + MINUTE + 1000);
  return summary(delaysIn(service, from));
}

async function onBullMq() {
  await using redis = await startRedis();
  const connection = { host: "127.0.0.1", port: redis.port };
  const queue = new Queue("due", { connection });
  const timestamp = Date.now();
  const due = timestamp + 2 * IDLE_MS;
  const delays: number[] = [];
  const worker = new Worker("due", async () => delays.push(Date.now() - due), { connection, concurrency: WORKERS });
  await queue.addBulk(
    Array.from({ length: count }, () => ({ name: "tick", data: {}, opts: { timestamp, delay: due - timestamp } })),
  );
  if (Date.now() > due) throw new Error("The jobs were due before they were all added.");

  await until(due - 100);
  const pids = [redis.pid, process.pid];
  const before = cpuMs(pids);
  while (delays.length < count) await sleep(100);
  await Promise.all([worker.close(), queue.close()]);
  return { ...summary(delays), "CPU ms": cpuMs(pids) - before };
}

if (only !== "spread") {
  const tripline = await together();
  const bullmq = await onBullMq();
  console.log(`${count} due in the same second. Tripline's last start has to come sooner.`);
  printTable({ tripline, bullmq, ratio: { "last ms": tripline["last ms"] / bullmq["last ms"] } });
}
if (only !== "together") {
  console.log(`${count} spread over a minute. The 99th percentile has to be within 100 ms.`);
  printTable({ tripline: await spread() });
}
