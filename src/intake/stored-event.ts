import type { Readable } from "node:stream";
import type { Config, Flow, Trigger } from "../flow/compiled.ts";
import { BATCH_JSON_START, type BatchData } from "../model/batch.ts";
import { parseFileUri } from "../model/file-uri.ts";
import { parseJson } from "../model/json.ts";
import { TriplineError } from "../model/problem.ts";
import type { Data } from "../model/value.ts";
import type { StoredEventContext } from "../plugin/trigger.ts";
import { fileKey } from "../store/files/storage.ts";
import { findEvent } from "../store/queries/events.ts";
import { bindTrigger, triggerOf } from "./bound-trigger.ts";
import { emit } from "./emit.ts";
import type { IntakeParts } from "./parts.ts";

export interface StoredEvent {
  flow: Flow;
  trigger: Trigger;
  context(signal: AbortSignal): Promise<StoredEventContext<Config>>;
}

/** An event with its trigger as it was when the event arrived, since a later revision may watch another source. */
export async function loadStoredEvent(parts: IntakeParts, eventId: string): Promise<StoredEvent | undefined> {
  const event = await findEvent(parts.store.read, eventId);
  const flow = event && (await parts.flows.revision(event.flow, event.revision));
  const trigger = event && triggerOf(flow, event.triggerId);
  if (!event || !flow || !trigger) return undefined;
  return {
    flow,
    trigger,
    async context(signal) {
      const bound = await bindTrigger(parts, flow, trigger);
      const remember: StoredEventContext<Config>["remember"] = async (changes) =>
        void (await emit(parts, bound, [], changes));
      return { ...bound.context, eventId, data: parseJson(event.data) as Data, signal, remember };
    },
  };
}

/** The events from a source that an execution's event stands for: itself, or those of its batch. */
export async function sourceEventIds({ store }: IntakeParts, eventId: string): Promise<string[]> {
  const data = (await findEvent(store.read, eventId))?.data;
  return data?.startsWith(BATCH_JSON_START) ? (JSON.parse(data) as BatchData).$batch.eventIds : [eventId];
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

  const event = address?.kind === "events" ? await loadStoredEvent(parts, address.id) : undefined;
  const { definition } = event?.trigger ?? {};
  if (address && event && definition?.openFile) return definition.openFile(await event.context(signal), address.path);
  throw new TriplineError("file.not-found", {
    kind: "not-found",
    problem: `There is no file ${uri}.`,
    fix: "Files are kept for as long as the execution or event that made them.",
  });
}
