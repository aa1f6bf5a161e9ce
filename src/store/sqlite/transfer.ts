import { existsSync } from "node:fs";
import { mkdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { syncFolder } from "../files/folder-storage.ts";
import { lockFolder } from "../folder-lock.ts";
import { refuseNewerFormat } from "../schema.ts";
import { alreadyHoldsData, nothingToBackUp, type Replacement, type Snapshot } from "../transfer.ts";
import { connect, DATABASE_FILE } from "./connection.ts";
import { sqliteTransaction } from "./transaction.ts";

export async function openSnapshot(folder: string): Promise<Snapshot> {
  const file = join(folder, DATABASE_FILE);
  if (!existsSync(file)) throw nothingToBackUp(`The folder ${folder}`);
  const { database, close } = connect({ folder, role: "reader" });
  try {
    database.exec("BEGIN");
    // The first read fixes what the transaction sees.
    refuseNewerFormat(database.pragma("user_version", { simple: true }) as number, file);
  } catch (error) {
    close();
    throw error;
  }
  return { read: sqliteTransaction(database), close: async () => close() };
}

/** The new file is made beside the old one, which is never opened: it may be the damage that calls for a restore. */
export async function openReplacement(folder: string, force: boolean): Promise<Replacement> {
  const file = join(folder, DATABASE_FILE);
  const staging = join(folder, "restoring");
  const clearStaging = (): Promise<void> => rm(staging, { recursive: true, force: true });
  const lock = lockFolder(folder);
  if (existsSync(file) && !force) {
    lock.close();
    throw alreadyHoldsData(`The folder ${folder}`);
  }

  await clearStaging();
  await mkdir(staging);
  const { database, close } = connect({ folder: staging, role: "writer" });
  // A write-ahead log would hold a second copy of everything. The next start turns it on again.
  database.pragma("journal_mode = DELETE");
  database.exec("BEGIN");

  return {
    transaction: sqliteTransaction(database),
    async commit() {
      database.exec("COMMIT");
      close();
      // The old log must not be replayed into the new file.
      for (const suffix of ["-wal", "-shm"]) await rm(file + suffix, { force: true });
      await rename(join(staging, DATABASE_FILE), file);
      await syncFolder(folder);
    },
    async close() {
      close();
      await clearStaging();
      lock.close();
    },
  };
}
