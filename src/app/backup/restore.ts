import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import type { BackupOptions, RestoreReport } from "../../cli/app.ts";
import { inParallel } from "../../connectors/in-parallel.ts";
import { TriplineError } from "../../model/problem.ts";
import type { Parameters, Transaction } from "../../store/dialect.ts";
import { readFact } from "../../store/facts.ts";
import type { FileStorage } from "../../store/files/storage.ts";
import type { Table } from "../../store/table.ts";
import { releaseNodes } from "../../store/transfer.ts";
import type { Settings } from "../settings.ts";
import { markStorage, ownerOf, releaseStorage } from "../storage-marker.ts";
import { makeDataFolder, noteStorage, storageAt } from "../stores.ts";
import { KEY_FILE } from "../vault.ts";
import { writeDurably } from "../write-durably.ts";
import { FILES_AT_ONCE, readArchive, SMALL_BYTES } from "./archive.ts";
import { checkBackup, fileKeyOf, type Manifest, tableOf } from "./format.ts";
import { openReplacement, openSnapshot, reportOf, withInstallation } from "./installation.ts";
import { pauseTriggers } from "./paused-triggers.ts";

export function restore(file: string, options: BackupOptions): Promise<RestoreReport> {
  return withInstallation(options, async ({ settings, offline }) => {
    const { manifest, totals } = await checkBackup(file);
    refuseOtherKey(manifest);

    await makeDataFolder(settings);
    const replacedId = options.force && settings.storage !== undefined ? await installationIdOf(settings) : undefined;
    const { transaction, commit, close } = await openReplacement(settings, options.force ?? false);
    try {
      const storage = await storageAt(settings, offline.host, process.env);
      if (settings.storage !== undefined) await markStorage(storage, settings.storage);
      await inParallel(load(file, transaction, storage), FILES_AT_ONCE, ({ key, bytes }) => storage.write(key, bytes));
      await releaseNodes(transaction, offline.host.clock.now());
      const triggers = await pauseTriggers(transaction, offline, manifest.takenAt);
      const [live] = await transaction.query<{ count: number }>(
        "SELECT count(*) AS count FROM jobs WHERE kind = 'execution'",
      );
      await commit();

      // This comes last, since until the commit the data that was there needed its own storage and key.
      if (settings.storage !== undefined && replacedId && replacedId === (await ownerOf(storage, settings.storage))) {
        await releaseStorage(storage, settings.storage);
      }
      const keyToSet = await fillDataFolder(settings, manifest);
      return { ...reportOf(settings, manifest.takenAt, totals), unfinished: live?.count ?? 0, triggers, keyToSet };
    } finally {
      await close();
    }
  });
}

/** Undefined too for a store that cannot be read, which may be why it is being replaced. */
async function installationIdOf(settings: Settings): Promise<string | undefined> {
  try {
    const { read, close } = await openSnapshot(settings);
    return await readFact(read, "installationId").finally(close);
  } catch {
    return undefined;
  }
}

/** Gives the file with the encryption key, if a person has to pass that on. */
async function fillDataFolder(settings: Settings, { encryptionKey, token }: Manifest): Promise<string | undefined> {
  const { data, database } = settings;
  // Nodes on PostgreSQL read no key from the folder, which may still be that of a SQLite store with its own.
  const keyFile = join(data, database ? `restored-${KEY_FILE}` : KEY_FILE);
  const isAtHand = process.env.TRIPLINE_ENCRYPTION_KEY || (database && settings.token === encryptionKey);
  const needsKey = encryptionKey !== undefined && !isAtHand;
  if (needsKey) writeDurably(keyFile, `${encryptionKey}\n`);
  if (database) return needsKey ? keyFile : undefined;

  if (token) writeDurably(join(data, "token"), `${token}\n`);
  await noteStorage(settings);
  return undefined;
}

function refuseOtherKey({ encryptionKey }: Manifest): void {
  const given = process.env.TRIPLINE_ENCRYPTION_KEY;
  if (!given || !encryptionKey || given === encryptionKey) return;
  throw new TriplineError("restore.other-key", {
    problem: "TRIPLINE_ENCRYPTION_KEY is not the key of this backup, so its SECRET values could not be opened.",
    fix: "Nothing was changed. Restore with that variable unset: the backup's key is then put in the data folder.",
  });
}

/** Stores rows and large files as it reads them, and gives the small files to be stored side by side. */
async function* load(
  file: string,
  transaction: Transaction,
  storage: FileStorage,
): AsyncGenerator<{ key: string; bytes: Buffer }> {
  for await (const entry of readArchive(file)) {
    const key = fileKeyOf(entry);
    if (key && entry.size > SMALL_BYTES) {
      await storage.write(key, entry.body);
      continue;
    }
    const bytes = await buffer(entry.body);
    const table = tableOf(entry) as Table<Parameters> | undefined;
    if (table) await transaction.insert(table, JSON.parse(bytes.toString()));
    if (key) yield { key, bytes };
  }
}
