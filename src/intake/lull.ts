// A resumed trigger stops holding events only in a commit that finds none held, so none is overtaken. A steady flood
// would never leave such a moment, so each node that hears that the end is near holds its senders back briefly.
import { setTimeout as pause } from "node:timers/promises";
import type { Trigger } from "../flow/compiled.ts";
import type { Admission } from "../model/event.ts";
import { NEARLY_CAUGHT_UP } from "../store/rules/pause.ts";

const LULL_MS = 100;

const lulls = new WeakMap<Trigger, Promise<unknown>>();

export function lullOf(trigger: Trigger): Promise<unknown> | undefined {
  return lulls.get(trigger);
}

export function lullIfNearlyCaughtUp(trigger: Trigger, admissions: Admission[]): void {
  if (!admissions.some(({ reason }) => reason === NEARLY_CAUGHT_UP) || lulls.has(trigger)) return;
  const lull = pause(LULL_MS).then(() => lulls.delete(trigger));
  lulls.set(trigger, lull);
}
