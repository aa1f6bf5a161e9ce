import type { RetryPolicy } from "../model/execution.ts";
import type { TimeRange } from "../model/time-range.ts";
import { firstSlots, type Timeline } from "./timeline.ts";
import type { Reach, Windows } from "./windows.ts";
import type { Zone } from "./zone.ts";

/** All that a time trigger has to say. Intake's cursors do the rest. */
export type Timetable = ScheduleTimetable | WindowTimetable;

interface Basics {
  zone: Zone;
  /** Such as "At 09:00, Monday through Friday". */
  inWords(): string;
}

/** Each slot is a moment to run at. */
export interface ScheduleTimetable extends Basics {
  kind: "schedule";
  slots: Timeline;
  /** Which of the slots that passed during downtime or a pause still run. */
  missed: "ALL" | "LAST" | "NONE";
  /** A slot that is more milliseconds late than this is dropped. */
  lateLimit: number | undefined;
}

/** Each slot is the start of a window, which runs after its end and is never dropped. */
export interface WindowTimetable extends Basics {
  kind: "windows";
  slots: Windows;
  delay: number;
  maxConcurrency: number;
  newestFirst: boolean;
  retry: RetryPolicy | undefined;
  dependsOn: Dependency[];
  dependencyTimeout: number | undefined;
  doneUntil: number | undefined;
}

/** Another window trigger. Its namespace and flow default to those of the trigger that names it. */
export interface Upstream {
  namespace?: string;
  flowId?: string;
  triggerId: string;
}

export interface Dependency extends Reach {
  /** Absent for a dependency on the trigger's own windows. */
  on?: Upstream;
}

export function dueTime(timetable: Timetable, slot: number): number {
  return timetable.kind === "windows" ? timetable.slots.endOf(slot) + timetable.delay : slot;
}

/** Every slot up to the answer is due, and no later one. For windows it stops at the series' end, which may be moved. */
export function dueThrough(timetable: Timetable, now: number): number {
  if (timetable.kind === "schedule") return now;
  const { slots, delay } = timetable;
  const last = slots.before(slots.lastEndingBy(now - delay) + 1);
  return last === undefined ? slots.shape.start - 1 : coverOf(timetable, last).to;
}

/** The time that a slot answers for. Neighbours' times touch, so a run of successes is stored as one range. */
export function coverOf(timetable: Timetable, slot: number): TimeRange {
  if (timetable.kind === "windows") return { from: slot, to: timetable.slots.nextStart(slot) - 1 };
  // Backwards, so that a success never answers for a future time which an edit may turn into a slot.
  return { from: (timetable.slots.before(slot) ?? slot - 1) + 1, to: slot };
}

/** A schedule is counted slot by slot, so counting stops at `atMost`. */
export function countSlots(timetable: Timetable, ranges: TimeRange[], atMost: number): number {
  if (timetable.kind === "windows") return ranges.reduce((sum, range) => sum + timetable.slots.count(range), 0);
  return firstSlots(timetable.slots, ranges, atMost).length;
}

/** The slots whose whole cover lies in this time. */
export function slotsCoveredBy(timetable: Timetable, { from, to }: TimeRange): TimeRange {
  return { from, to: timetable.kind === "windows" ? timetable.slots.startAt(to + 1) - 1 : to };
}

/** The range narrowed to its first and last slot; undefined if it has none. */
export function snapped({ slots }: Timetable, range: TimeRange): TimeRange | undefined {
  const from = slots.after(range.from - 1);
  const to = slots.before(range.to + 1);
  return from !== undefined && to !== undefined && from <= to ? { from, to } : undefined;
}
