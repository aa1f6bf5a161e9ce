import { objectOf } from "../../connectors/object-store/object-data.ts";
import { type ObjectStore, type StoredObject, versionOf } from "../../connectors/object-store/object-store.ts";
import type { Sighting } from "./compare.ts";
import { readSeen } from "./seen.ts";
import type { FiredObject } from "./storage-event.ts";
import type { Firing } from "./verdicts.ts";

/** Whether the bytes that fired can still be read, now that the key holds `current`. */
export async function isReadable(store: ObjectStore, fired: FiredObject, current?: StoredObject): Promise<boolean> {
  return fired.etag === current?.etag || (await store.findKept(objectOf(fired))) !== undefined;
}

/**
 * What becomes of another object in a superseded event, given a fresh look at it. It goes along into the new event,
 * in its current version if its own is gone too. Undefined when nothing is left of it to run.
 */
export async function inherit(
  store: ObjectStore,
  supersededId: string,
  member: FiredObject,
  { key, mark, object: current }: Sighting,
): Promise<Firing | undefined> {
  const { changeType: change } = member;
  const remembered = readSeen(mark);
  const seen = remembered?.note === supersededId ? remembered : undefined;
  if (change === "DELETE" || (await isReadable(store, member, current))) {
    return { key, mark, seen, change, object: objectOf(member) };
  }
  if (!seen || !current?.size) return undefined;
  return { key, mark, seen: { ...seen, version: versionOf(current) }, change, object: current };
}
