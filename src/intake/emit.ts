import type { Admission, MarkChange } from "../model/event.ts";
import { maskValue } from "../model/masking.ts";
import type { SourceEvent } from "../plugin/trigger.ts";
import type { Admit } from "../store/rules/admit.ts";
import type { CommitOptions } from "../store/store.ts";
import { mayPack, pack } from "./batches/packing.ts";
import type { BoundTrigger } from "./bound-trigger.ts";
import { lullIfNearlyCaughtUp, lullOf } from "./lull.ts";
import type { IntakeParts } from "./parts.ts";
import { type PreparedEvent, prepareEvent } from "./prepare.ts";

/** The one way in for events: filter, deduplicate, store, and start what can start. */
export async function emit(
  parts: IntakeParts,
  bound: BoundTrigger,
  events: SourceEvent[],
  position?: MarkChange[],
  options?: CommitOptions,
): Promise<Admission[]> {
  if (events.length > 0) parts.checkRoom();
  const lull = lullOf(bound.trigger);
  if (lull) await lull;
  const prepared: PreparedEvent[] = [];
  for (const event of events) prepared.push(await prepareEvent(parts, bound, event));
  const packed = !position && mayPack(bound, events) && pack(parts, bound, events, prepared);
  if (!packed || !(await parts.store.commit(packed, options))) {
    return admitPrepared(parts, bound, prepared, position, options);
  }
  // The source is not acknowledged before these are stored too, and the packed ones would then be duplicates.
  const refused = prepared.filter(({ event }) => !event.batch);
  if (refused.length > 0) await admitPrepared(parts, bound, refused, undefined, options);
  return prepared.map(({ event }) => ({ eventId: event.id, outcome: "BATCHED", ...event.refusal }));
}

export function admitChange(
  { flow, trigger, scope }: BoundTrigger,
  prepared: PreparedEvent[],
  position?: MarkChange[],
): Admit {
  const events = prepared.map(({ event }) => event);
  return { kind: "admit", flow: flow.key, revision: flow.revision, triggerId: trigger.id, scope, events, position };
}

export async function admitPrepared(
  { store, jobs, surroundings }: IntakeParts,
  bound: BoundTrigger,
  prepared: PreparedEvent[],
  position?: MarkChange[],
  options?: CommitOptions,
): Promise<Admission[]> {
  const flow = bound.flow.key;
  for (const { event } of prepared)
    if (event.execution) event.execution.claim = jobs.reserve(flow, event.execution, event.data);
  let admissions: Admission[] = [];
  try {
    admissions = await store.commit(admitChange(bound, prepared, position), options);
    lullIfNearlyCaughtUp(bound.trigger, admissions);
    return admissions;
  } finally {
    for (const [index, { event, labels }] of prepared.entries()) {
      const admission = admissions[index];
      if (admission?.state) admission.labels = maskValue(labels, surroundings);
      if (!event.execution) continue;
      jobs.launch(flow, event.execution, admission?.state, {
        id: event.id,
        triggerId: bound.trigger.id,
        data: event.data,
      });
    }
  }
}
