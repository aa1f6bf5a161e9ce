// Claiming must not slow down as history grows: `npx tsx bench/claiming.ts [FINISHED_EXECUTIONS]`.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { firstIdAt } from "../src/model/ids.ts";
import { queryOnce } from "../test/support/servers/postgres.ts";
import { sendLoad } from "./support/load.ts";
import { type BenchDatabase, startBenchDatabase } from "./support/postgres.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs } from "./support/usage.ts";

const finished = sizeArgument(5_000_000);
const events = Math.ceil(finished / 200);
const yesterday = Date.now() - 86_400_000;

const ADD_HISTORY = `
  WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ${finished})
  INSERT INTO executions (id, flow, revision, state, "createdAt", "startedAt", "endedAt", "lastEntries")
  SELECT '${firstIdAt(yesterday)}' || (100000000000 + n), 'bench/relay', 1, 'SUCCESS',
    ${yesterday}, ${yesterday}, ${yesterday}, '{}'
  FROM numbers`;

using sink = await startSink();

// The senders outrun this limit, so nearly every execution waits in the store and is claimed from there.
const flows = [relayFlow(sink.url, { concurrency: { limit: 50 } })];

type Figures = Record<"claims/s" | "CPU ms/claim", number>;

async function measure(folder: string, database?: BenchDatabase): Promise<Figures> {
  await using service = await startTripline({ flows, flags: database?.flags, folder });
  const url = service.hookUrl("relay");
  await sendLoad({ url, sink, events: Math.ceil(events / 4) });
  const spent = (): number => cpuMs([service.pid]) + (database?.cpuMs() ?? 0);
  const before = spent();
  const { perSecond, lost } = await sendLoad({ url, sink, events });
  if (lost > 0) throw new Error(`${lost} events were lost.`);
  return { "claims/s": perSecond, "CPU ms/claim": (spent() - before) / events };
}

async function compare(name: string, addHistory: (folder: string) => unknown, database?: BenchDatabase): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), "tripline-bench-"));
  try {
    const empty = await measure(folder, database);
    await addHistory(folder);
    const full = await measure(folder, database);
    const ratio = { "claims/s": full["claims/s"] / empty["claims/s"] };
    printTable({ [`${name}, no history`]: empty, [`${finished} finished`]: full, ratio });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

await compare("SQLite", (folder) => new Sqlite(join(folder, "data", "tripline.db")).exec(ADD_HISTORY).close());

await using database = await startBenchDatabase();
async function addSettledHistory(): Promise<void> {
  // A history that grew over weeks would long have been vacuumed and written out.
  for (const sql of [ADD_HISTORY, "VACUUM ANALYZE", "CHECKPOINT"]) await queryOnce(database.url, sql);
}
await compare("PostgreSQL", addSettledHistory, database);
