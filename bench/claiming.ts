// Claiming must not slow down as history grows: `npx tsx bench/claiming.ts [FINISHED_EXECUTIONS]`.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { firstIdAt } from "../src/model/ids.ts";
import { queryOnce } from "../test/support/servers/postgres.ts";
import { sendLoad } from "./support/load.ts";
import { startBenchDatabase } from "./support/postgres.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";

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

async function claimsPerSecond(folder: string, flags: string[]): Promise<number> {
  await using service = await startTripline({ flows, flags, folder });
  const url = service.hookUrl("relay");
  await sendLoad({ url, sink, events: Math.ceil(events / 4) });
  const { perSecond, lost } = await sendLoad({ url, sink, events });
  if (lost > 0) throw new Error(`${lost} events were lost.`);
  return perSecond;
}

async function compare(flags: string[], addHistory: (folder: string) => unknown): Promise<Record<string, number>> {
  const folder = await mkdtemp(join(tmpdir(), "tripline-bench-"));
  try {
    const before = await claimsPerSecond(folder, flags);
    await addHistory(folder);
    const after = await claimsPerSecond(folder, flags);
    return { "claims/s, no history": before, [`claims/s, ${finished} finished`]: after, ratio: after / before };
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

await using database = await startBenchDatabase();
printTable({
  SQLite: await compare([], (folder) => new Sqlite(join(folder, "data", "tripline.db")).exec(ADD_HISTORY).close()),
  // A history that grew over weeks would long have been vacuumed and written out.
  PostgreSQL: await compare(database.flags, async () => {
    for (const sql of [ADD_HISTORY, "VACUUM ANALYZE", "CHECKPOINT"]) await queryOnce(database.url, sql);
  }),
});
