import type { Readable } from "node:stream";
import {
  type Destination,
  destination,
  findArchive,
  type Located,
  pathBelow,
} from "../../connectors/object-store/archive.ts";
import { objectOf } from "../../connectors/object-store/object-data.ts";
import { type StoredObject, versionGone } from "../../connectors/object-store/object-store.ts";
import { TriplineError } from "../../model/problem.ts";
import type { StoredEventContext } from "../../plugin/trigger.ts";
import { scopeOf } from "./scope.ts";
import { membersOf, type StorageEventData } from "./storage-event.ts";
import { destinations, type Place, type Watch } from "./watch.ts";

type Context = StoredEventContext<unknown>;

/** Where `place` puts an event's object. It follows from the event alone, so no move has to be written down. */
export async function destinationOf(context: Context, watch: Watch, place: Place, key: string): Promise<Destination> {
  const store = await watch.open(context.host, place.bucket ?? watch.bucket, context.signal);
  return destination(store, place.key, pathBelow(scopeOf(watch).base, key), context.eventId);
}

/** The copies that our own moves have made of this version. */
export async function* archivesOf(
  context: Context,
  watch: Watch,
  original: StoredObject,
): AsyncGenerator<Located, undefined> {
  for (const place of destinations(watch)) {
    const archive = await findArchive(await destinationOf(context, watch, place, original.key), original);
    if (archive) yield archive;
  }
}

/** Streams the version that fired from wherever it now is, and never other bytes. */
export async function openFired(
  context: Context,
  watch: Watch,
  name: string,
): Promise<{ body: Readable; size: number }> {
  const member = membersOf(context.data as StorageEventData)[Number.parseInt(name, 10)];
  if (!member?.uri) {
    throw new TriplineError("storage.no-such-file", { problem: `The event has no file "${name}".`, kind: "not-found" });
  }
  const original = objectOf(member);
  const store = await watch.open(context.host, watch.bucket, context.signal);

  async function* whereabouts(): AsyncGenerator<Located> {
    // By ETag alone at first: naming a version needs a further permission.
    yield { store, object: { ...original, versionId: undefined } };
    for await (const archive of archivesOf(context, watch, original)) {
      yield { store: archive.store, object: { ...archive.object, versionId: undefined } };
    }
    const kept = original.versionId ? original : await store.findKept(original);
    if (kept) yield { store, object: kept };
  }

  for await (const { store, object } of whereabouts()) {
    const found = await store.read(object.key, object);
    if (found) return { body: found.body, size: original.size };
  }
  throw versionGone(store.address(original.key));
}
