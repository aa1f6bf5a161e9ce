import { mkdir, rm, writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { TriplineError } from "../model/problem.ts";
import type { Host } from "../plugin/ports.ts";
import type { Database } from "../store/dialect.ts";
import { folderStorage } from "../store/files/folder-storage.ts";
import type { FileStorage } from "../store/files/storage.ts";
import { openSqlite } from "../store/sqlite/database.ts";
import type { Store } from "../store/store.ts";
import { openBucketStorage } from "./bucket-storage.ts";
import type { Settings } from "./settings.ts";
import { claimStorage } from "./storage-marker.ts";

const FILES = "files";

type Places = Pick<Settings, "data" | "storage">;

/** The files get a private folder of their own, since the data folder may exist already and be open to others. */
export async function makeDataFolder({ data, storage }: Places): Promise<void> {
  await mkdir(storage === undefined ? join(data, FILES) : data, { recursive: true, mode: 0o700 });
}

export function requireSharedStorage({ database, storage }: Settings): void {
  if (database === undefined || storage !== undefined) return;
  throw new TriplineError("cluster.no-storage", {
    problem: "--database is set but --storage is not, so each node would keep files that the others cannot read.",
    fix: "Set --storage to s3://BUCKET/PREFIX, az://CONTAINER/PREFIX or a folder that every node mounts.",
  });
}

export async function openDatabase(settings: Settings): Promise<Database> {
  const { data, database } = settings;
  if (database === undefined) return openSqlite(data);
  requireSharedStorage(settings);
  const { openPostgres } = await import("../store/postgres/database.ts");
  return openPostgres(database, data);
}

export async function storageAt({ data, storage }: Places, host: Host, env: NodeJS.ProcessEnv): Promise<FileStorage> {
  if (storage?.includes("://")) return openBucketStorage(storage, host, env);
  return folderStorage(storage ?? join(data, FILES));
}

export async function openStorage(
  settings: Settings,
  store: Store,
  host: Host,
  env: NodeJS.ProcessEnv,
): Promise<FileStorage> {
  const storage = await storageAt(settings, host, env);
  if (settings.storage !== undefined) await claimStorage(storage, settings.storage, store);
  await noteStorage(settings);
  return storage;
}

/** Says in the data folder where the files are, so that a backup that is not given --storage still finds them. */
export function noteStorage({ data, storage }: Places): Promise<void> {
  const note = join(data, "storage");
  if (storage === undefined) return rm(note, { force: true });
  return writeFile(note, `${storage.includes("://") ? storage : resolve(storage)}\n`);
}
