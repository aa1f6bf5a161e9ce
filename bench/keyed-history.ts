// The relay with an Idempotency-Key on each request, into an empty SQLite store and into one with a long history that
// is being pruned: `npx tsx bench/keyed-history.ts [EXECUTIONS]`. The full size needs about 8 GB of disk.
import { randomUUID } from "node:crypto";
import { closeSync, fsyncSync, openSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { multiplyHistory } from "./support/keyed-history.ts";
import { sendLoad } from "./support/load.ts";
import { combine, type Figures, median, printTable, sizeArgument } from "./support/report.ts";
import { type BenchService, relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { bytesWritten, cpuMs } from "./support/usage.ts";

const ROUNDS = 3;
const RETENTION = 30 * 86_400_000;
/** A sixth of the history is past its retention, which keeps pruning busy throughout. */
const SPAN = RETENTION * 1.2;

const count = sizeArgument(5_000_000);
const events = Math.min(50_000, Math.ceil(count / 50));

using sink = await startSink();
const flows = [relayFlow(sink.url)];
const headers = (): Record<string, string> => ({ "idempotency-key": randomUUID() });
const databaseIn = (folder: string): string => join(folder, "data", "tripline.db");

function withDatabase<T>(folder: string, use: (database: Sqlite.Database) => T): T {
  const database = new Sqlite(databaseIn(folder));
  try {
    return use(database);
  } finally {
    database.close();
  }
}

/** Identities are the last of an event to go, so each that has gone stands for an execution and an event too. */
function countExpired(folder: string): number {
  const sql = "SELECT count(*) FROM identities WHERE keepUntil IS NOT NULL AND keepUntil < ?";
  return withDatabase(folder, (database) => database.prepare(sql).pluck().get(Date.now()) as number);
}

async function writeHistory(folder: string): Promise<string> {
  {
    await using service = await startTripline({ flows, folder });
    await sendLoad({ url: service.hookUrl("relay"), sink, events: 1, connections: 1, headers });
  }
  const key = multiplyHistory(join(folder, "data"), { count, span: SPAN, retention: RETENTION });
  // The kernel must not still be writing the history during the measurement.
  const file = openSync(databaseIn(folder), "r");
  fsyncSync(file);
  closeSync(file);
  return key;
}

/** Pruning would otherwise wait for its next round, up to a minute away. */
function makePruningDue(folder: string): void {
  const sql = "UPDATE jobs SET payload = json_set(payload, '$.dueAt', ?) WHERE id = 'prune'";
  withDatabase(folder, (database) => database.prepare(sql).run(Date.now()));
}

async function measure(service: BenchService): Promise<Figures> {
  const url = service.hookUrl("relay");
  await sendLoad({ url, sink, events: Math.ceil(events / 5), headers });
  const usage = () => ({ cpu: cpuMs([service.pid]), bytes: bytesWritten(service.pid), at: performance.now() });
  const expired = countExpired(service.folder);
  const before = usage();
  const { perSecond, p99, lost, doubled, refused } = await sendLoad({ url, sink, events, headers });
  const after = usage();
  if (lost + doubled + refused > 0) throw new Error(`Events went wrong: ${JSON.stringify({ lost, doubled, refused })}`);
  const left = countExpired(service.folder);
  return {
    "events/s": perSecond,
    "p99 ms": p99,
    "CPU ms/event": (after.cpu - before.cpu) / events,
    "KB written/event": (after.bytes - before.bytes) / events / 1000,
    "pruned/s": ((expired - left) * 1000) / (after.at - before.at),
    "left to prune": left,
  };
}

async function onEmptyStore(): Promise<Figures> {
  await using service = await startTripline({ flows });
  return await measure(service);
}

async function onHistory(folder: string, knownKey: string): Promise<Figures> {
  makePruningDue(folder);
  await using service = await startTripline({ flows, folder });
  const repeat = await fetch(service.hookUrl("relay"), { method: "POST", headers: { "idempotency-key": knownKey } });
  if (!(await repeat.text()).includes("DUPLICATE")) throw new Error("The history's keys are not the relay's.");
  const figures = await measure(service);
  if (!figures["pruned/s"] || !figures["left to prune"]) throw new Error("Pruning was not at work throughout.");
  return figures;
}

const folder = await mkdtemp(join(tmpdir(), "tripline-bench-"));
try {
  const knownKey = await writeHistory(folder);
  const empty: Figures[] = [];
  const full: Figures[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    empty.push(await onEmptyStore());
    full.push(await onHistory(folder, knownKey));
  }
  const [onEmpty, onFull] = [combine(empty, median), combine(full, median)];
  const ratio = combine([onEmpty, onFull], ([first = 0, second = 0]) => second / first);
  const comparable = Object.entries(ratio).filter(([, value]) => Number.isFinite(value));
  console.log(`Medians of ${ROUNDS} rounds of ${events} events. None was lost, doubled or refused.`);
  printTable({ "empty store": onEmpty, [`${count} executions`]: onFull, ratio: Object.fromEntries(comparable) });
} finally {
  await rm(folder, { recursive: true, force: true });
}
