import type { Readable } from "node:stream";
import type { Config, Flow } from "../flow/compiled.ts";
import type { Surroundings } from "../flow/scope.ts";
import { revisionWith } from "../flow/unloadable.ts";
import { BATCH_JSON_START, batchHead, memberIds } from "../model/batch.ts";
import { parseFileUri } from "../model/file-uri.ts";
import { parseJson } from "../model/json.ts";
import { TriplineError } from "../model/problem.ts";
import type { Data } from "../model/value.ts";
import type { StoredEventContext, TriggerDefinition } from "../plugin/trigger.ts";
import { fileKey } from "../store/files/storage.ts";
import { findEvent } from "../store/queries/events.ts";
import { type BoundTrigger, bindTrigger, triggerOf } from "./bound-trigger.ts";
import { emit } from "./emit.ts";
import type { IntakeParts } from "./parts.ts";

type SourceWork<Result> = (
  definition: TriggerDefinition,
  context: StoredEventContext<Config>,
) => Promise<Result> | undefined;

/**
 * Does an event's work at its source, with the trigger of `revision`, or else of the revision that it arrived on.
 * If that fails, the current revision has a try: it may hold the corrected key or destination.
 * A revision that watches another source is never used. Undefined when the event is no longer kept.
 */
export async function atSource<Result>(
  parts: IntakeParts,
  { eventId, revision, signal }: { eventId: string; revision?: number; signal: AbortSignal },
  work: SourceWork<Result>,
): Promise<Result | undefined> {
  const event = await findEvent(parts.store.read, eventId);
  if (!event) return undefined;
  const bind = async (flow: Flow | undefined): Promise<BoundTrigger | undefined> => {
    const trigger = triggerOf(flow, event.triggerId);
    return flow && trigger && bindTrigger(asOf(parts, event.receivedAt), flow, trigger);
  };
  const attempt = (bound: BoundTrigger): Promise<Result> | undefined =>
    work(bound.trigger.definition, {
      ...bound.context,
      eventId,
      data: parseJson(event.data) as Data,
      signal,
      remember: async (changes) => void (await emit(parts, bound, [], changes)),
    });

  const bindAt = async (wanted: number): Promise<BoundTrigger | undefined> =>
    bind(await revisionWith(parts.flows, event.flow, wanted, event.triggerId));
  const original = await bindAt(event.revision);
  if (!original) return undefined;
  const ifSameSource = (bound: BoundTrigger | undefined): BoundTrigger =>
    bound?.scope === original.scope ? bound : original;
  const first = revision === undefined ? original : ifSameSource(await bindAt(revision));
  try {
    return await attempt(first);
  } catch (error) {
    const current = ifSameSource(await bind(parts.flows.current(event.flow)));
    if (current.flow.revision <= first.flow.revision) throw error;
    return attempt(current);
  }
}

/** Stops `now()` at `time`, so that a key such as a dated folder means the same for one event whenever it is read. */
function asOf(parts: IntakeParts, time: number): IntakeParts {
  const { surroundings } = parts;
  const functions: Surroundings["functions"] = (flow) => ({ ...surroundings.functions(flow), now: () => time });
  return { ...parts, surroundings: { ...surroundings, functions } };
}

/** The events from a source that an execution's event stands for: itself, or those of its batch. */
export async function sourceEventIds({ store }: IntakeParts, eventId: string): Promise<string[]> {
  const data = (await findEvent(store.read, eventId))?.data;
  return data?.startsWith(BATCH_JSON_START) ? memberIds(batchHead(data)) : [eventId];
}

/** Opens any file by its URI, from our storage or from its trigger's source. The caller has checked the right to. */
export async function openFile(
  parts: IntakeParts,
  uri: string,
  signal: AbortSignal,
): Promise<{ body: Readable; size: number }> {
  const address = parseFileUri(uri);
  const stored = address && (await parts.storage.open(fileKey(address)));
  if (stored) return stored;

  const served =
    address?.kind === "events" &&
    (await atSource(parts, { eventId: address.id, signal }, (definition, context) =>
      definition.openFile?.(context, address.path),
    ));
  if (served) return served;
  throw new TriplineError("file.not-found", {
    kind: "not-found",
    problem: `There is no file ${uri}.`,
    fix: "Files are kept for as long as the execution or event that made them.",
  });
}
