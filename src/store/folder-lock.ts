import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { TriplineError } from "../model/problem.ts";

/** Keeps other processes out of a data folder. The system drops the lock when this one dies, so none is ever stale. */
export function lockFolder(folder: string): { close(): void } {
  const lock = new Sqlite(join(folder, "lock"), { timeout: 1000 });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if (!(error instanceof Sqlite.SqliteError) || error.code !== "SQLITE_BUSY") throw error;
    throw new TriplineError("store.in-use", {
      problem: `Another Tripline process is using the data folder ${folder}.`,
      fix: "Stop it, or choose another folder with --data. Nodes share PostgreSQL (--database), never a data folder.",
    });
  }
}
