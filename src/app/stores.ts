import { join } from "node:path";
import { describeError, TriplineError } from "../model/problem.ts";
import type { Host } from "../plugin/ports.ts";
import type { Database } from "../store/dialect.ts";
import { folderStorage } from "../store/files/folder-storage.ts";
import type { FileStorage } from "../store/files/storage.ts";
import { countNodes } from "../store/queries/cluster.ts";
import { openSqlite } from "../store/sqlite/database.ts";
import type { Store } from "../store/store.ts";
import { openBucketStorage } from "./bucket-storage.ts";
import type { Settings } from "./settings.ts";

/** Every node writes this file before it joins, so a node that finds others but no such file is looking elsewhere. */
const MARKER = "tripline.txt";

export async function openDatabase({ data, database, storage }: Settings): Promise<Database> {
  if (database === undefined) return openSqlite(data);
  if (storage === undefined) {
    throw new TriplineError("cluster.no-storage", {
      problem: "--database is set but --storage is not, so each node would keep files that the others cannot read.",
      fix: "Set --storage to s3://BUCKET/PREFIX, az://CONTAINER/PREFIX or a folder that every node mounts.",
    });
  }
  const { openPostgres } = await import("../store/postgres/database.ts");
  return openPostgres(database, data);
}

export async function openStorage(
  { data, storage: address }: Settings,
  store: Store,
  host: Host,
  env: NodeJS.ProcessEnv,
): Promise<FileStorage> {
  if (address === undefined) return folderStorage(join(data, "files"));
  const storage = address.includes("://") ? await openBucketStorage(address, host, env) : folderStorage(address);
  const unusable = (cause: unknown): never => {
    const problem = `Cannot keep files in --storage ${address}: ${describeError(cause)}`;
    throw new TriplineError("storage.cannot-open", { problem, cause });
  };

  if (store.shared && (await countNodes(store.read)) > 0) {
    const marker = await storage.open(MARKER).catch(unusable);
    if (!marker) throw notShared(address);
    marker.body.destroy();
  }
  await storage.write(MARKER, "Tripline keeps the files of executions and events here.\n").catch(unusable);
  return storage;
}

function notShared(address: string): TriplineError {
  return new TriplineError("cluster.other-storage", {
    problem: `The other nodes of this database do not keep their files in ${address}, which has no ${MARKER}.`,
    fix: "Give every node the same --storage, and check that a folder is mounted. To move it, copy all that it holds.",
  });
}
