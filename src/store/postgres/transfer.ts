import type pg from "pg";
import { TriplineError } from "../../model/problem.ts";
import type { Reader, Transaction } from "../dialect.ts";
import { refuseNewerFormat } from "../schema.ts";
import { tables } from "../tables.ts";
import { alreadyHoldsData, nothingToBackUp, type Replacement, type Snapshot } from "../transfer.ts";
import { startupError } from "./errors.ts";
import { migrate, storedVersion } from "./migrate.ts";
import { createPool, parseUrl } from "./pool.ts";
import { Session } from "./session.ts";
import { postgresTransaction } from "./transaction.ts";

const NO_TIME_LIMITS = "SET LOCAL statement_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0";

const ALL_TABLES = tables.map(({ name }) => name).join(", ");

interface Connection {
  client: pg.PoolClient;
  transaction: Transaction;
  close(): Promise<void>;
}

/** One connection, on which `begin` has run. Closing it rolls back what was not committed. */
async function openWith(
  address: string,
  begin: (connection: Connection) => Promise<void>,
  prepare?: (pool: pg.Pool) => Promise<void>,
): Promise<Connection> {
  const url = parseUrl(address);
  const pool = createPool(url, { max: 1, pipeline: true });
  let client: pg.PoolClient | undefined;
  const close = async (): Promise<void> => {
    client?.release(true);
    await pool.end();
  };
  try {
    await prepare?.(pool);
    client = await pool.connect();
    const connection = { client, transaction: postgresTransaction(new Session(client, false, Infinity)), close };
    await begin(connection);
    return connection;
  } catch (error) {
    await close();
    throw startupError(error, url);
  }
}

export async function openSnapshot(address: string): Promise<Snapshot> {
  const { transaction, close } = await openWith(address, async ({ client }) => {
    await client.query(`BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; ${NO_TIME_LIMITS}`);
    // A planner that last saw a table small would sort all of it for each page.
    await client.query("SET LOCAL enable_sort = off; SET LOCAL jit = off");
    const version = await storedVersion(client);
    if (version === 0) throw nothingToBackUp("The database");
    refuseNewerFormat(version, "The database");
  });
  return { read: transaction, close };
}

export async function openReplacement(address: string, force: boolean): Promise<Replacement> {
  async function empty({ client, transaction }: Connection): Promise<void> {
    await client.query(`BEGIN ISOLATION LEVEL READ COMMITTED; ${NO_TIME_LIMITS}`);
    // Asked before the lock too, so that a mistaken restore holds up no running node.
    await refuseLiveNodes(transaction);
    await client.query("LOCK TABLE nodes");
    await refuseLiveNodes(transaction);
    if (!force && (await holdsRows(transaction))) throw alreadyHoldsData("The database");
    await client.query(`TRUNCATE ${ALL_TABLES}`);
  }
  const { client, transaction, close } = await openWith(address, empty, migrate);

  return {
    transaction: {
      ...transaction,
      // Writes are sent without waiting, and so would pile up in memory. A read waits for them.
      async insert(table, rows, existing) {
        await transaction.insert(table, rows, existing);
        await transaction.query("SELECT 1");
      },
    },
    async commit() {
      await transaction.execute(`ANALYZE ${ALL_TABLES}`);
      await client.query("SET LOCAL synchronous_commit = on; COMMIT");
    },
    close,
  };
}

async function refuseLiveNodes(transaction: Transaction): Promise<void> {
  const live = await transaction.query(`SELECT id FROM nodes WHERE expiresAt > ${transaction.databaseNow}`);
  if (live.length === 0) return;
  throw new TriplineError("store.in-use", {
    problem: "A Tripline service is running on this database. Nothing was changed.",
    fix: "Stop every node first. One that was killed counts as running for 10 seconds more.",
  });
}

async function holdsRows(read: Reader): Promise<boolean> {
  const anyRow = tables.map(({ name }) => `SELECT 1 FROM ${name}`).join(" UNION ALL ");
  return (await read.query(`${anyRow} LIMIT 1`)).length > 0;
}
