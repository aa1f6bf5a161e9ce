import type pg from "pg";
import { TriplineError } from "../../model/problem.ts";
import { FORMAT_VERSION, refuseNewerFormat } from "../schema.ts";
import { createStatements, type DdlDialect } from "../table.ts";
import { tables } from "../tables.ts";
import { MIGRATION_LOCK } from "./locks.ts";
import { quoteNames } from "./statements.ts";

const OLDEST_VERSION = 13;

const ddl: DdlDialect = {
  // Compares bytes, as SQLite does, whatever the database's own collation.
  types: { text: 'text COLLATE "C"', integer: "bigint" },
  tableOptions: () => "",
};

/** Brings the database to the current format. Of nodes that start together, one does it and the others wait. */
export async function migrate(pool: pg.Pool): Promise<void> {
  const client = await pool.connect();
  try {
    await checkServer(client);
    await client.query(`BEGIN ISOLATION LEVEL READ COMMITTED; SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`);
    const version = await storedVersion(client);
    refuseNewerFormat(version, "The database");
    if (version === 0) await createTables(client);
    // Changes nothing, but shows now that this user may not write, or that this server is a standby.
    await client.query("UPDATE nodes SET id = id WHERE false; COMMIT");
    client.release();
  } catch (error) {
    client.release(true);
    throw error;
  }
}

async function checkServer(client: pg.PoolClient): Promise<void> {
  const { rows } = await client.query(
    "SELECT current_setting('server_version_num')::int / 10000 AS version, current_setting('server_encoding') AS encoding",
  );
  const [{ version, encoding }] = rows;
  if (version >= OLDEST_VERSION && encoding === "UTF8") return;
  throw new TriplineError("store.unfit-database", {
    problem: `The database is PostgreSQL ${version} with the encoding ${encoding}.`,
    fix: `Tripline needs version ${OLDEST_VERSION} or later, and a database created with ENCODING 'UTF8'.`,
  });
}

export async function storedVersion(client: pg.PoolClient): Promise<number> {
  // A query sees what was committed while it waited for the lock. A look-up by name might answer from a cache.
  const found = await client.query(
    "SELECT 1 FROM pg_tables WHERE tablename = 'tripline_format' AND schemaname = ANY (current_schemas(false))",
  );
  if (found.rowCount === 0) return 0;
  return (await client.query("SELECT version FROM tripline_format")).rows[0].version;
}

async function createTables(client: pg.PoolClient): Promise<void> {
  const statements = tables.flatMap((table) => createStatements(table, ddl)).map(quoteNames);
  statements.push(`CREATE TABLE tripline_format AS SELECT ${FORMAT_VERSION} AS version`);
  await client.query(statements.join(";\n"));
}
