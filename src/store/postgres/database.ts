import type { Database } from "../dialect.ts";
import { lockFolder } from "../folder-lock.ts";
import { LEASE_MS } from "../store.ts";
import { DatabaseClock } from "./clock.ts";
import { blame, startupError } from "./errors.ts";
import { migrate } from "./migrate.ts";
import { createPool, parseUrl } from "./pool.ts";
import { postgresReader } from "./reader.ts";
import { quoteNames } from "./statements.ts";
import { startUpkeep } from "./upkeep.ts";
import { Writer } from "./writer.ts";

const READ_CONNECTIONS = 4;
const READ_TIMEOUT_MS = 30_000;

/** Opens the store that several nodes can share. A node has one connection to write, one for upkeep, and four to read. */
export async function openPostgres(address: string, dataFolder: string): Promise<Database> {
  const url = parseUrl(address);
  // The folder holds no state here, but a node that starts clears it of what it takes for a crash's leftovers.
  const lock = lockFolder(dataFolder);
  const writing = createPool(url, { max: 1, pipeline: true, query_timeout: LEASE_MS });
  const upkeep = createPool(url, { max: 1, query_timeout: READ_TIMEOUT_MS });
  const reading = createPool(url, { max: READ_CONNECTIONS, query_timeout: READ_TIMEOUT_MS });
  const release = async (): Promise<void> => {
    await Promise.all([writing.end(), upkeep.end(), reading.end()]);
    lock.close();
  };
  const time = new DatabaseClock();

  try {
    await migrate(upkeep);
    await time.synchronize(upkeep);
  } catch (error) {
    await release();
    throw startupError(error, url);
  }

  const writer = new Writer(writing);
  const stopUpkeep = startUpkeep(upkeep, time);
  return {
    shared: true,
    batchesInFlight: 1,
    clock: time.clock,
    read: postgresReader(({ text, values }) =>
      reading.query(quoteNames(text), values).catch((error: unknown) => Promise.reject(blame(error))),
    ),
    commit: (batch) => writer.commit(batch),
    async close() {
      stopUpkeep();
      await release();
    },
  };
}
