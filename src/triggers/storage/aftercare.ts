import { inParallel } from "../../connectors/in-parallel.ts";
import { type Located, moveObject } from "../../connectors/object-store/archive.ts";
import { localName, objectOf } from "../../connectors/object-store/object-data.ts";
import {
  currentVersion,
  deleteVersion,
  type StoredObject,
  versionOf,
} from "../../connectors/object-store/object-store.ts";
import { TriplineError } from "../../model/problem.ts";
import { type FinalState, succeeded } from "../../model/states.ts";
import type { Data } from "../../model/value.ts";
import type { StoredEventContext } from "../../plugin/trigger.ts";
import { archivesOf, destinationOf } from "./fired-object.ts";
import { gone, isSeen, readSeen, remember, type Seen, SeenObjects } from "./seen.ts";
import { membersOf, type StorageEventData } from "./storage-event.ts";
import type { Place, Watch } from "./watch.ts";

const OBJECTS_AT_ONCE = 8;

type Context = StoredEventContext<unknown>;

/** Takes away `source`, which is the version that fired or our own copy of it. */
type Disposal = (source: Located, original: StoredObject, index: number) => Promise<void>;

export function wantsAftercare({ action = "NONE", onFailure }: Data): boolean {
  return String(action).toUpperCase() !== "NONE" || onFailure !== undefined;
}

export async function beforeExecution(context: Context, watch: Watch): Promise<void> {
  if (watch.actionAt === "START") await act(context, watch);
}

export async function afterExecution(context: Context, watch: Watch, state: FinalState): Promise<void> {
  if (state === "FAILED" && watch.onFailure)
    await disposeOfAll(context, watch, moving(context, watch, watch.onFailure.moveTo));
  else if (succeeded(state) && watch.actionAt === "SUCCESS") await act(context, watch);
}

async function act(context: Context, watch: Watch): Promise<void> {
  if (watch.action === "DELETE") await disposeOfAll(context, watch, deleting(context, watch));
  if (watch.action === "MOVE" && watch.moveTo) await disposeOfAll(context, watch, moving(context, watch, watch.moveTo));
}

function moving(context: Context, watch: Watch, place: Place): Disposal {
  return async (source, original) =>
    moveObject(source, await destinationOf(context, watch, place, original.key), original);
}

function deleting(context: Context, { actionAt }: Watch): Disposal {
  return async ({ store, object }, original, index) => {
    if (actionAt === "START") {
      const found = await store.read(object.key, { etag: object.etag });
      if (!found) return;
      await context.files.write(context.eventId, localName(index, original.key), found.body);
    }
    await deleteVersion(store, object);
  };
}

async function disposeOfAll(context: Context, watch: Watch, dispose: Disposal): Promise<void> {
  const store = await watch.open(context.host, watch.bucket, context.signal);
  await inParallel(membersOf(context.data as StorageEventData), OBJECTS_AT_ONCE, async (member, index) => {
    if (member.changeType === "DELETE") return;
    const original = objectOf(member);
    const disposeOf = (source: Located): Promise<void> => dispose(source, original, index).catch(ignoreOverwritten);
    const current = await currentVersion(store, original.key, original);
    if (current && versionOf(current) === versionOf(original)) {
      await advanceMark(context, original, "present", "leaving");
      await disposeOf({ store, object: { ...current, versionId: undefined } });
    } else {
      // An earlier step may have moved it: to quarantine before a replay, or at the start of a run that then failed.
      const earlier = { ...watch, action: watch.actionAt === "START" ? watch.action : "NONE" } as const;
      const { value: archive } = await archivesOf(context, earlier, original).next();
      if (archive) await disposeOf(archive);
    }
    await advanceMark(context, original, "leaving", "gone");
  });
}

function ignoreOverwritten(error: unknown): void {
  if (!(error instanceof TriplineError && error.code === "storage.version-gone")) throw error;
}

/** The watcher is told before and after, so that it never takes our own removal for a DELETE, whenever we crash. */
async function advanceMark(
  context: Context,
  object: StoredObject,
  from: Seen["state"],
  to: Seen["state"],
): Promise<void> {
  const { key } = object;
  const mark = (await new SeenObjects(context.marks).get([key])).get(key);
  const seen = readSeen(mark);
  if (seen?.state !== from || !isSeen(mark, object)) return;
  await context.remember([
    remember(key, mark, to === "gone" ? gone(context.host.clock.now()) : { ...seen, state: to }),
  ]);
}
