import { TriplineError } from "../../model/problem.ts";
import { deleteVersion, type ObjectStore, type StoredObject } from "./object-store.ts";

export interface Located {
  store: ObjectStore;
  object: StoredObject;
}

/** Where a moved object goes: to `key`, or to `spareKey` if other content is there. */
export interface Destination {
  store: ObjectStore;
  key: string;
  spareKey: string;
}

/** `done`, `done/` and `done//` all name the same folder. The top of a bucket is "". */
export function asFolder(path: string): string {
  const trimmed = path.replace(/\/+$/, "");
  return trimmed && `${trimmed}/`;
}

/** Up to and including the last slash. */
export function folderOf(key: string): string {
  return key.slice(0, key.lastIndexOf("/") + 1);
}

/** The part of `key` that a move keeps. A prefix such as `in/orders_` keeps the file's name whole. */
export function pathBelow(prefix: string, key: string): string {
  const folder = key.startsWith(`${prefix}/`) ? `${prefix}/` : folderOf(prefix);
  return key.startsWith(folder) ? key.slice(folder.length) : key;
}

/** `suffix` must be the same on every try of one move, so that a second try finds the first one's copy. */
export function destination(store: ObjectStore, folder: string, path: string, suffix: string): Destination {
  const key = asFolder(folder) + path;
  const nameStart = folderOf(key).length;
  const extension = key.indexOf(".", nameStart + 1);
  const stem = extension === -1 ? key : key.slice(0, extension);
  return { store, key, spareKey: `${stem}-${suffix}${key.slice(stem.length)}` };
}

/** Copies, then deletes. It can be run again after a crash at any point. `source` is `original` or an archive of it. */
export async function moveObject(source: Located, target: Destination, original = source.object): Promise<void> {
  const keys = [target.key, target.spareKey];
  const from = source.store.address(source.object.key);
  if (keys.some((key) => target.store.address(key) === from)) return;
  for (const key of keys) {
    const copied = await target.store.copy({ bucket: source.store.bucket, object: source.object }, key, original);
    if (copied) return deleteVersion(source.store, source.object);
  }
  throw new TriplineError("storage.destination-taken", {
    problem: `${from} was not moved: other content is at both ${keys.map((key) => target.store.address(key)).join(" and ")}.`,
    fix: "Remove the second of those.",
    kind: "conflict",
  });
}

export async function findArchive(target: Destination, original: StoredObject): Promise<Located | undefined> {
  // The spare key first: nothing but this very move can have written there.
  for (const key of [target.spareKey, target.key]) {
    const object = await target.store.stat(key);
    if (object && target.store.isArchiveOf(object, original)) return { store: target.store, object };
  }
  return undefined;
}
