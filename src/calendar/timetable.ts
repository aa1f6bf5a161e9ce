import type { RetryPolicy } from "../model/execution.ts";
import type { Timeline } from "./timeline.ts";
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

export interface Dependency extends Reach {
  /** Absent for a dependency on the trigger's own windows. The flow and namespace default to its own. */
  on?: { namespace?: string; flowId?: string; triggerId: string };
}

export function dueTime(timetable: Timetable, slot: number): number {
  return timetable.kind === "windows" ? timetable.slots.endOf(slot) + timetable.delay : slot;
}

/** Every slot up to the answer is due at `time`, and no later one. */
export function dueThrough(timetable: Timetable, time: number): number {
  return timetable.kind === "windows" ? timetable.slots.lastEndingBy(time - timetable.delay) : time;
}
