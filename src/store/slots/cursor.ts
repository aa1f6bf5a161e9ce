import type { Labels } from "../../model/execution.ts";
import type { TimeRange } from "../../model/time-range.ts";

export const CURSOR_JOB = "cursor";

/** A stream of slots with a limit of its own on how many run at once. */
export interface Lane {
  id: string;
  /** The time whose slots it has yet to take. The live lane's reaches into the future. */
  pending: TimeRange[];
  /** How many slots to look at beyond those there is room for, because the last step had to pass over some. */
  stride?: number;
}

export interface Backfill extends Lane {
  status: "RUNNING" | "PAUSED" | "FINISHED" | "CANCELLED";
  range: TimeRange;
  concurrency: number;
  /** JSON. */
  inputs?: string;
  labels?: Labels;
  /** How many slots it set out to run, and how many of them it has taken. */
  total: number;
  taken: number;
  createdAt: number;
  endedAt?: number;
}

/** Where a trigger stands on its timeline. It is the payload of the trigger's one cursor job. */
export interface Cursor {
  live: Lane;
  /** Those under way, and the last few that ended. */
  backfills: Backfill[];
  /** Up to here a slot that the live lane has yet to take may have run already, by a backfill or before a rerun. */
  sharedThrough?: number;
  /** Something waits for a running slot to end, so the end of one must wake the cursor. */
  watching?: boolean;
  /** The revisions of the flow and of those it depends on, as of the last step. */
  revisions?: number[];
  /** Why the last step could do nothing. */
  halt?: { cause: "paused" | "disabled" | "removed"; since: number };
  /** The first slot to come at which the conditions hold, or else the last at which they were tried. */
  outlook?: { slot: number; holds: boolean };

  /** The latest time at which it took a step. A schedule's slots between then and now may have been missed. */
  seenThrough?: number;
  /** The slot that a schedule was waiting for. */
  awaited?: number;

  /** The first start of the windows, and a name for their size, step and zone. */
  grid?: { start: number; shape: string };
  /** The start of the first window after all that were taken. */
  boundary?: number;
  /** The last `doneUntil` that was stored as a success. */
  doneUntil?: number;
}

export function isUnderWay({ status }: Backfill): boolean {
  return status === "RUNNING" || status === "PAUSED";
}
