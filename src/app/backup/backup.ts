import { randomUUID } from "node:crypto";
import { existsSync, fchmodSync, fstatSync } from "node:fs";
import { open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import type { Writable } from "node:stream";
import { buffer } from "node:stream/consumers";
import type { BackupOptions, BackupReport } from "../../cli/app.ts";
import { inParallel } from "../../connectors/in-parallel.ts";
import { TriplineError } from "../../model/problem.ts";
import { VERSION } from "../../model/version.ts";
import { readLocalFile } from "../../operations/local-files.ts";
import { syncFolder } from "../../store/files/folder-storage.ts";
import { type FileStorage, OWNER_KINDS } from "../../store/files/storage.ts";
import { FORMAT_VERSION } from "../../store/schema.ts";
import { tables } from "../../store/tables.ts";
import { pagesOf, type Snapshot } from "../../store/transfer.ts";
import type { Settings } from "../settings.ts";
import { requireMarker } from "../storage-marker.ts";
import { storageAt } from "../stores.ts";
import { KEY_FILE, tokenAsKey } from "../vault.ts";
import { type AddEntry, FILES_AT_ONCE, OWNER_ONLY, SMALL_BYTES, writeArchive } from "./archive.ts";
import { fileName, MANIFEST, type Manifest, pageName, TOTALS, type Totals } from "./format.ts";
import { type Installation, openSnapshot, reportOf, withInstallation } from "./installation.ts";

/** `file` is "-" for standard output. */
export function backup(file: string, options: BackupOptions, signal: AbortSignal): Promise<BackupReport> {
  return withInstallation(options, (installation) => {
    const write = (output: Writable): Promise<BackupReport> =>
      writeArchive(output, signal, (add) => addEverything(installation, add));
    return file === "-" ? write(privateStdout()) : writeWhole(file, options.force ?? false, write);
  });
}

/** A file that the shell made for `>` can be read by everyone. */
function privateStdout(): Writable {
  const { fd } = process.stdout;
  const stats = fstatSync(fd);
  if (stats.isFile() && stats.uid === process.geteuid?.()) fchmodSync(fd, OWNER_ONLY);
  return process.stdout;
}

/** The file gets its name only once it is whole and synced, so a failure leaves an earlier backup as it was. */
async function writeWhole<T>(file: string, force: boolean, write: (output: Writable) => Promise<T>): Promise<T> {
  if (existsSync(file) && !force) {
    throw new TriplineError("backup.exists", {
      kind: "conflict",
      problem: `${file} already exists.`,
      fix: "Give the name of a new file, or add --force to replace it.",
    });
  }
  const draft = `${file}.${randomUUID().slice(0, 8)}.part`;
  const handle = await open(draft, "wx", OWNER_ONLY);
  try {
    const result = await write(handle.createWriteStream({ flush: true }));
    await rename(draft, file);
    await syncFolder(dirname(file));
    return result;
  } finally {
    await rm(draft, { force: true });
  }
}

async function addEverything({ settings, offline }: Installation, add: AddEntry): Promise<BackupReport> {
  const { data } = settings;
  const places = { ...settings, storage: settings.storage ?? (await readLocalFile(data, "storage")) };
  const takenAt = new Date(offline.host.clock.now()).toISOString();
  const snapshot = await openSnapshot(places);
  const totals: Totals = { pages: 0, files: 0, rows: {} };
  let storage: FileStorage;
  try {
    storage = await storageAt(places, offline.host, process.env);
    if (places.storage !== undefined) await requireMarker(storage, places.storage);
    const manifest: Manifest = {
      format: FORMAT_VERSION,
      version: VERSION,
      takenAt,
      encryptionKey: process.env.TRIPLINE_ENCRYPTION_KEY || (await defaultKeyOf(settings, snapshot)),
      token: await readLocalFile(data, "token"),
    };
    await add(MANIFEST, JSON.stringify(manifest));
    await addTables(snapshot, add, totals);
  } finally {
    await snapshot.close();
  }
  // A file is stored before any row names it, so a listing made after the snapshot misses none that is still kept.
  for (const kind of OWNER_KINDS) await addFiles(storage, kind, add, totals);
  await add(TOTALS, JSON.stringify(totals));
  return reportOf(settings, takenAt, totals);
}

/** Nodes on PostgreSQL read no key from the data folder, which may still hold that of an earlier SQLite store. */
function defaultKeyOf(settings: Settings, { read }: Snapshot): Promise<string | undefined> {
  return settings.database ? tokenAsKey(settings, read) : readLocalFile(settings.data, KEY_FILE);
}

async function addTables({ read }: Snapshot, add: AddEntry, totals: Totals): Promise<void> {
  for (const table of tables) {
    // The next page is read while this one is compressed.
    await inParallel(pagesOf(read, table), 2, (rows) => {
      totals.rows[table.name] = (totals.rows[table.name] ?? 0) + rows.length;
      return add(pageName(table, ++totals.pages), JSON.stringify(rows));
    });
  }
}

async function addFiles(storage: FileStorage, folder: string, add: AddEntry, totals: Totals): Promise<void> {
  const large: string[] = [];
  await inParallel(storage.keys(folder), FILES_AT_ONCE, async (key) => {
    // Undefined if it was pruned since the listing.
    const file = await storage.open(key);
    if (!file) return;
    if (file.size > SMALL_BYTES) {
      // Its download would time out while it waited behind another.
      file.body.destroy();
      large.push(key);
      return;
    }
    await add(fileName(key), await buffer(file.body));
    totals.files++;
  });

  for (const key of large) {
    const file = await storage.open(key);
    if (!file) continue;
    await add(fileName(key), file);
    totals.files++;
  }
}
