// Fills a SQLite store with copies of the one keyed event that it holds. SQL makes them, since millions of rows from
// history.ts would take longer than the measurement.
import type Sqlite from "better-sqlite3";
import { firstIdAt } from "../../src/model/ids.ts";
import { events, executions, identities } from "../../src/store/schema.ts";
import { connect } from "../../src/store/sqlite/connection.ts";
import type { AnyTable } from "../../src/store/table.ts";

/** So many share one millisecond. */
const BURST = 100;
const UUID_LENGTH = 36;

const EVENT_ID = ":idPrefix || printf('%04d', n) || 'eeeeeeee'";
const EXECUTION_ID = ":idPrefix || printf('%04d', n) || 'xxxxxxxx'";
const randomHex = (bytes: number): string => `lower(hex(randomblob(${bytes})))`;
const RANDOM_UUID = [4, 2, 2, 2, 6].map(randomHex).join(" || '-' || ");

export interface KeyedHistory {
  count: number;
  /** From the oldest to now, in milliseconds. */
  span: number;
  retention: number;
}

/** Gives the Idempotency-Key of the newest copy. */
export function multiplyHistory(data: string, { count, span, retention }: KeyedHistory): string {
  const { database, close } = connect({ folder: data, role: "writer" });
  // Keys go in in random order, to leave pages as full as use would, and that is quick only if all are cached.
  database.unsafeMode().exec("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -2000000");
  database.exec(`CREATE TEMP TABLE burst AS
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT ${BURST}) SELECT n FROM numbers`);
  const copiers = [
    copierOf(database, events, { id: EVENT_ID, executionId: EXECUTION_ID, receivedAt: ":time" }),
    copierOf(database, executions, {
      id: EXECUTION_ID,
      eventId: EVENT_ID,
      createdAt: ":time",
      startedAt: ":time",
      endedAt: ":time",
    }),
    copierOf(database, identities, {
      key: `substr(key, 1, length(key) - ${UUID_LENGTH}) || ${RANDOM_UUID}`,
      eventId: EVENT_ID,
      executionId: EXECUTION_ID,
      seenAt: ":time",
      keepUntil: `:time + ${retention}`,
    }),
  ];

  const from = Date.now() - span;
  database.exec("BEGIN");
  for (const copier of copiers) {
    for (let made = 0; made < count; made += BURST) {
      const time = Math.floor(from + (made * span) / count);
      copier.run({ time, idPrefix: firstIdAt(time) });
    }
  }
  database.exec("COMMIT");
  const newest = "SELECT key FROM identities WHERE keepUntil IS NOT NULL ORDER BY keepUntil DESC LIMIT 1";
  const key = database.prepare<[], string>(newest).pluck().get() ?? "";
  close();
  return key.slice(-UUID_LENGTH);
}

/** Moves the table's one row aside, and gives a statement that inserts a burst of it, with some columns changed. */
function copierOf(
  database: Sqlite.Database,
  { name, columns }: AnyTable,
  changed: Record<string, string>,
): Sqlite.Statement {
  database.exec(`CREATE TEMP TABLE original_${name} AS SELECT * FROM ${name}; DELETE FROM ${name}`);
  const names = Object.keys(columns);
  const values = names.map((column) => changed[column] ?? column);
  return database.prepare(`INSERT INTO ${name} (${names}) SELECT ${values} FROM original_${name}, burst`);
}
