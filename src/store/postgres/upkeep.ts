import type pg from "pg";
import type { DatabaseClock } from "./clock.ts";
import { APPLICATION_NAME } from "./pool.ts";

/** How long a node may fall silent in the middle of a transaction. */
export const SILENCE_MS = 4000;

const EVERY_MS = 2000;
const DEAD_JOB_ROWS = 50_000;

// The server's own timeout ends a transaction that is idle, but not one that stopped half-way through a message.
const EVICT_SILENT_NODES = `
  SELECT pg_terminate_backend(pid) FROM pg_stat_activity
  WHERE application_name = '${APPLICATION_NAME}' AND datname = current_database() AND backend_xid IS NOT NULL
    AND wait_event_type = 'Client' AND state_change < now() - interval '${SILENCE_MS} milliseconds'`;

const COUNT_DEAD_JOBS = "SELECT pg_stat_get_dead_tuples('jobs'::regclass) AS count";

// A claim steps over the index entries of every job that ended since the last vacuum. Autovacuum comes once a minute
// at best, and hours later when the history keeps its workers busy. Truncating would lock the table.
const VACUUM_JOBS = "VACUUM (SKIP_LOCKED, INDEX_CLEANUP ON, TRUNCATE OFF) jobs";

/** Keeps the database fit for commits and the clock in step, until the returned function is called. Every node does this. */
export function startUpkeep(pool: pg.Pool, time: DatabaseClock): () => void {
  // A long transaction, such as a backup's, keeps dead rows from being removed. Trying again at once would be waste.
  let deadAtLastTry = 0;
  async function vacuumIfDue(): Promise<void> {
    const dead: number = (await pool.query(COUNT_DEAD_JOBS)).rows[0].count;
    if (dead < deadAtLastTry) deadAtLastTry = 0;
    if (dead < deadAtLastTry + DEAD_JOB_ROWS) return;
    deadAtLastTry = dead;
    await pool.query(VACUUM_JOBS);
  }

  let busy = false;
  const timer = setInterval(async () => {
    if (busy) return;
    busy = true;
    try {
      await time.synchronize(pool);
      await pool.query(EVICT_SILENT_NODES);
      await vacuumIfDue();
    } catch {
      // The next round tries again, and commits report a database that is down.
    }
    busy = false;
  }, EVERY_MS).unref();
  return () => clearInterval(timer);
}
