import type { Timetable } from "../../calendar/timetable.ts";
import type { Config, Flow, Trigger } from "../../flow/compiled.ts";
import type { FlowKey } from "../../model/execution.ts";
import { ALL_TIME } from "../../model/time-range.ts";
import type { WakeJob } from "../../store/rules/jobs.ts";
import { CURSOR_JOB, type Cursor } from "../../store/slots/cursor.ts";
import { LIVE } from "../../store/slots/schema.ts";
import { type BoundTrigger, bindTrigger } from "../bound-trigger.ts";
import type { IntakeParts } from "../parts.ts";

/** A time trigger with its keys rendered. */
export interface Series<Kind extends Timetable = Timetable> extends BoundTrigger {
  readonly id: string;
  readonly timetable: Kind;
}

export function isTimeTrigger({ definition }: Trigger): boolean {
  return definition.timetable !== undefined;
}

/** A trigger that changes its type starts afresh, since a schedule's slots are not a window's. */
export function seriesId(flow: FlowKey, { definition, stateKey }: Trigger): string {
  return `${CURSOR_JOB} ${flow} ${stateKey} ${definition.type}`;
}

export function wakeCursor(flow: FlowKey, id: string): WakeJob {
  return { kind: "wakeJob", flow, id, jobKind: CURSOR_JOB };
}

// A config with no template renders to the same object each time, so its timetable is worked out once.
const timetables = new WeakMap<Config, Timetable>();

export function timetableOf({ definition }: Trigger, config: Config): Timetable {
  const timetable = timetables.get(config) ?? definition.timetable?.(config);
  if (!timetable) throw new Error(`${definition.type} has no timetable.`);
  timetables.set(config, timetable);
  return timetable;
}

export async function bindSeries(parts: IntakeParts, flow: Flow, trigger: Trigger): Promise<Series> {
  const bound = await bindTrigger(parts, flow, trigger);
  return { ...bound, id: seriesId(flow.key, trigger), timetable: timetableOf(trigger, bound.context.config) };
}

/** A new schedule begins with its next slot, and new windows with their first. */
export function initialCursor({ timetable }: Series, now: number): Cursor {
  const from = timetable.kind === "windows" ? timetable.slots.shape.start : now + 1;
  const cursor: Cursor = { live: { id: LIVE, pending: [{ from, to: ALL_TIME.to }] }, backfills: [] };
  return timetable.kind === "windows" ? cursor : { ...cursor, seenThrough: now, awaited: timetable.slots.after(now) };
}
