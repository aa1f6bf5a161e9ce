import { posix } from "node:path";
import { z } from "zod";
import { inParallel, mapInParallel } from "../../connectors/in-parallel.ts";
import { asFolder, destination, moveObject, pathBelow } from "../../connectors/object-store/archive.ts";
import { localName, type ObjectRecord, objectOf, recordOf } from "../../connectors/object-store/object-data.ts";
import {
  deleteVersion,
  type ObjectStore,
  type Pin,
  type StoredObject,
  type WriteOptions,
} from "../../connectors/object-store/object-store.ts";
import { selectionFields, selectionOf } from "../../connectors/object-store/selection.ts";
import { parseFileUri } from "../../model/file-uri.ts";
import { parseJson } from "../../model/json.ts";
import { describeError } from "../../model/problem.ts";
import type { TaskContext } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";

// What the storage tasks do, for any store. The files beside this one give it each cloud's words.

const TRANSFERS_AT_ONCE = 4;

type Context = TaskContext<unknown>;

export const listFields = {
  ...selectionFields,
  filter: z
    .enum(["FILES", "DIRECTORY", "BOTH"])
    .default("BOTH")
    .describe("Whether files, folder markers or both count."),
  maxFiles: z.int().min(1).optional().describe("Stops after this many. By default there is no limit."),
  maxKeys: z.int().min(1).optional().describe("The same as `maxFiles`."),
};

export const downloadsFields = {
  ...listFields,
  action: z
    .enum(["NONE", "MOVE", "DELETE"])
    .default("NONE")
    .describe("What becomes of each object once all are stored."),
};

export const deleteListFields = {
  ...listFields,
  errorOnEmpty: z.boolean().default(false).describe("Fails if nothing matches."),
  concurrent: z.int().min(1).default(16).describe("How many deletes run at once."),
};

export const deleteListOutput = z.object({
  count: z.int().describe("How many objects were deleted."),
  size: z.int().describe("Their bytes in all."),
});

const uploadSources = z.union([z.array(z.string()), z.record(z.string(), z.string())]);

export const uploadFields = {
  from: z
    .union([z.string(), ...uploadSources.options])
    .describe(
      "A file's URI. A list of URIs, or a map from names to URIs, is uploaded into the folder that the key names.",
    ),
  contentType: z.string().optional().describe("Its media type."),
  metadata: z.record(z.string(), z.string()).optional().describe("Names and values to keep with it."),
};

type Config<Fields extends z.ZodRawShape> = z.output<z.ZodObject<Fields>>;

async function* matching(store: ObjectStore, config: Config<typeof listFields>): AsyncGenerator<StoredObject> {
  const { filter, marker, maxFiles = Infinity, maxKeys = Infinity } = config;
  const { listing, rejects } = selectionOf(config);
  let room = Math.min(maxFiles, maxKeys);
  for await (const page of store.list({ ...listing, after: store.seekable ? marker : undefined })) {
    for (const object of page) {
      if (rejects(object.key) || filter === (object.isFolder ? "FILES" : "DIRECTORY")) continue;
      yield object;
      if (--room === 0) return;
    }
  }
}

export async function list(
  { host }: Context,
  store: ObjectStore,
  config: Config<typeof listFields>,
): Promise<ObjectRecord[]> {
  const records: ObjectRecord[] = [];
  // A bucket too large for an output is refused here, before it has filled the memory.
  let room = host.settings.maxValueSize;
  for await (const object of matching(store, config)) {
    const record = recordOf(object);
    records.push(record);
    room -= JSON.stringify(record).length;
    if (room >= 0) continue;
    throw new TaskError("storage.list-too-large", {
      problem: `More than ${records.length} objects match in ${store.address("")}, which is too many for a task's outputs.`,
      fix: 'Narrow the filters, set "maxFiles", or raise --max-value-size.',
    });
  }
  return records;
}

export async function download(
  { files }: Context,
  store: ObjectStore,
  key: string,
  pin: Pin = {},
  index = 0,
): Promise<{ object: StoredObject; uri: string }> {
  const found = await store.read(key, pin);
  if (!found) throw noSuchObject(store.address(key));
  try {
    return { object: found.object, uri: (await files.write(localName(index, key), found.body)).uri };
  } finally {
    found.body.destroy();
  }
}

export async function downloadAll(
  context: Context,
  store: ObjectStore,
  config: Config<typeof downloadsFields>,
  moveTo?: { store: ObjectStore; folder: string },
): Promise<{ records: ObjectRecord[]; outputFiles: Record<string, string> }> {
  if (config.action === "MOVE" && !moveTo) {
    throw new TaskError("storage.no-destination", { problem: "MOVE has nowhere to move to.", fix: 'Add "moveTo".' });
  }
  // Stored before anything is removed, or a crash would lose the objects that were gone by then.
  const records = await context.once("downloaded", async () => {
    const listed = await list(context, store, { ...config, filter: "FILES" });
    return mapInParallel(listed, TRANSFERS_AT_ONCE, async (record, index) => {
      const { uri } = await download(context, store, record.key, { etag: record.etag }, index);
      return { ...record, uri };
    });
  });
  async function takeAway(object: StoredObject): Promise<void> {
    if (config.action === "DELETE" || !moveTo) return deleteVersion(store, object);
    if ((await store.stat(object.key))?.etag !== object.etag) return;
    const path = pathBelow(config.prefix ?? selectionOf(config).listing.prefix, object.key);
    await moveObject({ store, object }, destination(moveTo.store, moveTo.folder, path, context.info.executionId));
  }
  const [first, ...others] = config.action === "NONE" ? [] : records.map(objectOf);
  if (first) await takeAway(first);
  // Once one object is gone the task must not fail, since a retry would no longer find it.
  await inParallel(others, TRANSFERS_AT_ONCE, (object) =>
    takeAway(object).catch((error) => {
      context.signal.throwIfAborted();
      context.log(
        "WARN",
        `${store.address(object.key)} was downloaded, but stays where it is. ${describeError(error)}`,
      );
    }),
  );
  return { records, outputFiles: Object.fromEntries(records.map(({ key, uri }) => [key, uri])) };
}

export interface Uploaded extends Pin {
  /** Below the folder; absent for a lone file. */
  name?: string;
  key: string;
  size: number;
}

export function upload(
  { files }: Context,
  store: ObjectStore,
  key: string,
  from: Config<typeof uploadFields>["from"],
  options: WriteOptions,
): Promise<Uploaded[]> {
  return mapInParallel(namedSources(from), TRANSFERS_AT_ONCE, async ([name, uri]) => {
    const target = name === undefined ? key : asFolder(key) + name;
    const size = await files.size(uri);
    const body = await files.read(uri);
    const written = await store.write(target, body, { ...options, size }).finally(() => body.destroy());
    return { name, key: target, size, ...written };
  });
}

function namedSources(from: Config<typeof uploadFields>["from"]): [name: string | undefined, uri: string][] {
  // A template renders a list or a map as JSON text.
  const sources = typeof from === "string" && /^\s*[[{]/.test(from) ? uploadSources.parse(parseJson(from)) : from;
  if (typeof sources === "string") return [[undefined, sources.trim()]];
  if (!Array.isArray(sources)) return Object.entries(sources);
  const named = new Map(sources.map((uri) => [posix.basename(parseFileUri(uri)?.path ?? uri), uri]));
  if (named.size === new Set(sources).size) return [...named];
  throw new TaskError("storage.same-name", {
    problem: 'Two files in "from" have the same name, so one would overwrite the other.',
    fix: 'Make "from" a map from the names you want to the files.',
  });
}

export async function copy(
  context: Context,
  from: { store: ObjectStore; key: string; versionId?: string },
  to: { store: ObjectStore; key: string },
  thenDelete: boolean,
): Promise<StoredObject> {
  const address = from.store.address(from.key);
  const source = await context.once("copied", async () => {
    const object = await from.store.stat(from.key, from.versionId);
    if (!object) throw noSuchObject(address);
    await to.store.copy({ bucket: from.store.bucket, object: { ...object, versionId: from.versionId } }, to.key);
    return recordOf(object);
  });
  if (thenDelete && address !== to.store.address(to.key)) await deleteVersion(from.store, objectOf(source));
  return existing(to.store, to.key);
}

async function existing(store: ObjectStore, key: string): Promise<StoredObject> {
  const object = await store.stat(key);
  if (!object) throw noSuchObject(store.address(key));
  return object;
}

export async function deleteAll(
  store: ObjectStore,
  config: Config<typeof deleteListFields>,
): Promise<z.output<typeof deleteListOutput>> {
  const deleted = { count: 0, size: 0 };
  await inParallel(matching(store, config), config.concurrent, async ({ key, etag, size }) => {
    await store.delete(key, etag);
    deleted.count++;
    deleted.size += size;
  });
  if (deleted.count > 0 || !config.errorOnEmpty) return deleted;
  throw new TaskError("storage.nothing-to-delete", {
    problem: `No object in ${store.address(config.prefix ?? "")} matches, and "errorOnEmpty" is set.`,
  });
}

function noSuchObject(address: string): TaskError {
  return new TaskError("storage.no-such-object", {
    problem: `${address} does not exist, or has just been changed.`,
    fix: "Check the key, which is case-sensitive.",
    kind: "not-found",
  });
}
