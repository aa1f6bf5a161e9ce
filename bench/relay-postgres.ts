// The relay on PostgreSQL beside SQLite, with what each part costs: `npx tsx bench/relay-postgres.ts [EVENTS]`.
import { queryOnce } from "../test/support/servers/postgres.ts";
import { sendLoad } from "./support/load.ts";
import { type BenchDatabase, startBenchDatabase } from "./support/postgres.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs } from "./support/usage.ts";

const events = sizeArgument(100_000);

using sink = await startSink();

async function written({ url }: BenchDatabase): Promise<{ wal: number; size: number }> {
  const sql =
    "SELECT (pg_current_wal_lsn() - '0/0')::float AS wal, pg_database_size(current_database())::float AS size";
  return (await queryOnce(url, sql))[0];
}

async function measure(database?: BenchDatabase): Promise<Record<string, number>> {
  await using service = await startTripline({ flows: [relayFlow(sink.url)], flags: database?.flags });
  const url = service.hookUrl("relay");
  await sendLoad({ url, sink, events: Math.ceil(events / 8) });
  const light = await sendLoad({ url, sink, events: 100, rate: 20, connections: 4 });

  const spent = async () => ({
    node: cpuMs([service.pid]),
    server: database?.cpuMs() ?? 0,
    ...(database ? await written(database) : { wal: 0, size: 0 }),
  });
  const before = await spent();
  const { perSecond, lost, doubled, refused } = await sendLoad({ url, sink, events });
  if (lost + doubled + refused > 0) throw new Error("Events were lost, doubled or refused.");
  const after = await spent();
  const perEvent = (name: keyof typeof after): number => (after[name] - before[name]) / events;
  return {
    "events/s": perSecond,
    "p50 ms at 20/s": light.p50,
    "node CPU ms/event": perEvent("node"),
    ...(database && {
      "database CPU ms/event": perEvent("server"),
      "WAL bytes/event": perEvent("wal"),
      "stored bytes/event": perEvent("size"),
    }),
  };
}

const sqlite = await measure();
await using database = await startBenchDatabase();
const postgres = await measure(database);
const ratio = (postgres["events/s"] ?? 0) / (sqlite["events/s"] ?? 0);
printTable({ SQLite: sqlite, PostgreSQL: postgres, ratio: { "events/s": ratio } });
