import { join } from "node:path";
import type { Database } from "../store/dialect.ts";
import { folderStorage } from "../store/files/folder-storage.ts";
import type { FileStorage } from "../store/files/storage.ts";
import { openSqlite } from "../store/sqlite/database.ts";
import type { Settings } from "./settings.ts";

export function openDatabase({ data }: Settings): Promise<Database> {
  return openSqlite(data);
}

export async function openStorage({ data, storage }: Settings): Promise<FileStorage> {
  return folderStorage(storage ?? join(data, "files"));
}
