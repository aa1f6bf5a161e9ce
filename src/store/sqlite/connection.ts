import { chmodSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { lockFolder } from "../folder-lock.ts";
import { FORMAT_VERSION, refuseNewerFormat } from "../schema.ts";
import { createStatements, type DdlDialect } from "../table.ts";
import { tables } from "../tables.ts";
import type { ThreadOptions } from "./protocol.ts";

export const DATABASE_FILE = "tripline.db";

const ddl: DdlDialect = {
  types: { text: "TEXT", integer: "INTEGER" },
  tableOptions: ({ narrow }) => (narrow ? "WITHOUT ROWID" : ""),
};

export interface Connection {
  database: Sqlite.Database;
  close(): void;
}

export function connect({ folder, role }: ThreadOptions): Connection {
  const file = join(folder, DATABASE_FILE);
  if (role === "reader") {
    const database = new Sqlite(file, { readonly: true });
    return { database, close: () => database.close() };
  }
  const lock = lockFolder(folder);
  const database = new Sqlite(file);
  const close = (): void => {
    database.close();
    lock.close();
  };
  try {
    prepare(database, file);
  } catch (error) {
    close();
    throw error;
  }
  return { database, close };
}

function prepare(database: Sqlite.Database, file: string): void {
  const version = database.pragma("user_version", { simple: true }) as number;
  refuseNewerFormat(version, file);
  // Others may be able to enter the data folder. SQLite gives the log the mode of this file.
  if (version === 0) chmodSync(file, 0o600);
  // Takes effect only before the first table is made.
  database.pragma("auto_vacuum = INCREMENTAL");
  database.pragma("journal_mode = WAL");
  database.pragma("synchronous = FULL");
  // On macOS a plain fsync leaves the data in the drive's cache.
  database.pragma("fullfsync = ON");
  database.pragma("wal_autocheckpoint = 4000");
  database.pragma(`journal_size_limit = ${64 * 1024 * 1024}`);
  if (version > 0) return;
  database.transaction(() => {
    for (const statement of tables.flatMap((table) => createStatements(table, ddl))) database.exec(statement);
    database.pragma(`user_version = ${FORMAT_VERSION}`);
  })();
}
