// Claiming must not slow down as history grows: `npx tsx bench/claiming.ts [FINISHED_EXECUTIONS]`.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { firstIdAt } from "../src/model/ids.ts";
import { queryOnce } from "../test/support/servers/postgres.ts";
import { sendLoad } from "./support/load.ts";
import { type BenchDatabase, startBenchDatabase } from "./support/postgres.ts";
import { combine, type Figures, median, printTable, sizeArgument } from "./support/report.ts";
import { type BenchService, relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs } from "./support/usage.ts";

const ROUNDS = 7;

const finished = sizeArgument(5_000_000);
const events = Math.ceil(finished / 500);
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

interface Side {
  service: BenchService;
  database?: BenchDatabase;
}

async function measure({ service, database }: Side): Promise<Figures> {
  const spent = (): number => cpuMs([service.pid]) + (database?.cpuMs() ?? 0);
  const before = spent();
  const { perSecond, lost } = await sendLoad({ url: service.hookUrl("relay"), sink, events });
  if (lost > 0) throw new Error(`${lost} events were lost.`);
  return { "claims/s": perSecond, "CPU ms/claim": (spent() - before) / events };
}

/** Turn about, since the machine's speed drifts by more than the difference that is looked for. */
async function compare(name: string, empty: Side, full: Side): Promise<void> {
  for (const warmingUp of [empty, full]) await measure(warmingUp);
  const emptyRounds: Figures[] = [];
  const fullRounds: Figures[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    emptyRounds.push(await measure(empty));
    fullRounds.push(await measure(full));
  }
  const [without, withHistory] = [combine(emptyRounds, median), combine(fullRounds, median)];
  const ratio = { "claims/s": Number(withHistory["claims/s"]) / Number(without["claims/s"]) };
  printTable({ [`${name}, no history`]: without, [`${finished} finished`]: withHistory, ratio });
}

async function onSqlite(): Promise<void> {
  await using empty = await startTripline({ flows });
  const folder = await mkdtemp(join(tmpdir(), "tripline-bench-"));
  try {
    await (await startTripline({ flows, folder }))[Symbol.asyncDispose]();
    new Sqlite(join(folder, "data", "tripline.db")).exec(ADD_HISTORY).close();
    await using full = await startTripline({ flows, folder });
    await compare("SQLite", { service: empty }, { service: full });
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

async function onPostgres(): Promise<void> {
  await using emptyDatabase = await startBenchDatabase();
  await using fullDatabase = await startBenchDatabase();
  await using empty = await startTripline({ flows, flags: emptyDatabase.flags });
  await using full = await startTripline({ flows, flags: fullDatabase.flags });
  // A history that grew over weeks would long have been vacuumed and written out.
  for (const sql of [ADD_HISTORY, "VACUUM ANALYZE", "CHECKPOINT"]) await queryOnce(fullDatabase.url, sql);
  await compare("PostgreSQL", { service: empty, database: emptyDatabase }, { service: full, database: fullDatabase });
}

await onSqlite();
await onPostgres();
