import { firstSlots, MINUTE, SECOND } from "../../calendar/timeline.ts";
import type { ScheduleTimetable } from "../../calendar/timetable.ts";
import { ALL_TIME, type TimeRange, within, without } from "../../model/time-range.ts";
import type { Cursor } from "../../store/slots/cursor.ts";

/** A slot that is first seen later than this counts as missed, as after a step of the clock or a suspended machine. */
const MISSED_AFTER = MINUTE;
/** A flow that is back within this was only being replaced, or had yet to reach this node. */
const BRIEF_ABSENCE = 10 * SECOND;

/** Slots that will not run. One event is stored for them all. */
export interface Dropped {
  last: number;
  reason: string;
}

/** Moves a schedule's cursor up to the present, and takes out of its pending time what is not to run. */
export function catchUp(
  cursor: Cursor,
  timetable: ScheduleTimetable,
  { now, startedAt }: { now: number; startedAt: number },
): Dropped[] {
  const { slots, zone, missed, lateLimit } = timetable;
  const { live, halt, seenThrough = now, awaited = Infinity } = cursor;
  const dropped: Dropped[] = [];

  function drop(range: TimeRange, why?: string): void {
    const affected = within(live.pending, range);
    const [first] = firstSlots(slots, affected, 1);
    if (first === undefined) return;
    const [last = first] = firstSlots(slots, affected, 1, -1);
    live.pending = without(live.pending, range);
    const which = first === last ? zone.format(last) : `The times from ${zone.format(first)} to ${zone.format(last)}`;
    if (why) dropped.push({ last, reason: `${which} did not run: ${why}.` });
  }
  const unseen = (to: number): TimeRange => ({ from: seenThrough + 1, to });

  // Nothing was due before the awaited slot. If there are slots there now, an edit has put them in the past.
  drop(unseen(Math.min(now, awaited - 1)));

  if (halt?.cause === "disabled" || (halt?.cause === "removed" && now - halt.since > BRIEF_ABSENCE)) {
    drop(unseen(now), `the trigger was ${halt.cause}`);
  } else if (missed !== "ALL") {
    const missedThrough = halt ? now : Math.min(now, Math.max(startedAt, now - MISSED_AFTER));
    const beforeLatest = missed === "LAST" ? (slots.before(now + 1) ?? now) - 1 : now;
    drop(unseen(Math.min(missedThrough, beforeLatest)), `missed, and recoverMissedSchedules is ${missed}`);
  }
  if (lateLimit !== undefined) drop({ from: ALL_TIME.from, to: now - lateLimit - 1 }, "later than lateMaximumDelay");

  cursor.awaited = slots.after(Math.max(seenThrough, now));
  return dropped;
}
