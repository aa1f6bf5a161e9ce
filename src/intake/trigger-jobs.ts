import type { Flow } from "../flow/compiled.ts";
import { limitsOf } from "../flow/gates.ts";
import { SOURCE_LANE } from "../store/lanes.ts";
import type { Change } from "../store/rules/index.ts";
import type { WakeJob } from "../store/rules/jobs.ts";
import type { TriggerRef } from "../store/rules/triggers.ts";
import { isTimeTrigger } from "./cursors/series.ts";

/** Each trigger has at most one job of a kind, so waking it twice is harmless. */
export function wakeTriggerJob(jobKind: string, { flow, triggerId }: TriggerRef): WakeJob {
  return { kind: "wakeJob", flow, id: `${jobKind} ${flow} ${triggerId}`, jobKind, payload: triggerId };
}

/** Has a trigger's jobs look again at what it is now, and at whether it is paused. */
function wakeTrigger(trigger: TriggerRef): Change[] {
  return [{ ...wakeTriggerJob("source", trigger), lane: SOURCE_LANE }];
}

/** Brings the live work in line with a flow that was added, revised or removed. */
export function followFlow(key: string, before: Flow | undefined, now: Flow | undefined): Change[] {
  const triggers = [...(before?.triggers ?? []), ...(now?.triggers ?? [])];
  // Cursors follow their flows themselves.
  const triggerIds = new Set(triggers.filter((trigger) => !isTimeTrigger(trigger)).map(({ id }) => id));
  const changes = [...triggerIds].flatMap((triggerId) => wakeTrigger({ flow: key, triggerId }));
  for (const { id: triggerId, expect, definition } of triggers) {
    if (expect) changes.push(wakeTriggerJob("expect", { flow: key, triggerId }));
    if (definition.observer) changes.push(wakeTriggerJob("stuck", { flow: key, triggerId }));
  }
  if (triggers.some(({ batch }) => batch)) changes.push({ kind: "wakeBatches", flow: key });
  if (now) changes.push({ kind: "applyLimits", flow: key, revision: now.revision, limits: limitsOf(now) });
  return changes;
}

export function pauseTrigger(trigger: TriggerRef, because: string): Change[] {
  return [{ kind: "setPaused", ...trigger, because }, ...wakeTrigger(trigger), wakeTriggerJob("expect", trigger)];
}

export function resumeTrigger(trigger: TriggerRef): Change[] {
  return [
    { kind: "setPaused", ...trigger, because: null },
    ...wakeTrigger(trigger),
    wakeTriggerJob("expect", trigger),
    wakeTriggerJob("release", trigger),
  ];
}
