import { followsCalendar } from "../../calendar/span.ts";
import { coverOf, type WindowTimetable } from "../../calendar/timetable.ts";
import { TriplineError } from "../../model/problem.ts";
import { ALL_TIME, merged, type TimeRange, without } from "../../model/time-range.ts";
import { type Cursor, isUnderWay } from "../../store/slots/cursor.ts";

/**
 * Lets an edit of `startTime`, `size`, `every` or `timezone` take effect at the cursor's boundary. Throws a
 * TriplineError with the ways forward if that would leave a gap or cover some time twice.
 */
export function followGrid(cursor: Cursor, timetable: WindowTimetable): void {
  const { start, size, every = size, zone } = timetable.slots.shape;
  const zoneMatters = followsCalendar(size) || followsCalendar(every);
  const grid = { start, shape: JSON.stringify([size, every, zoneMatters && zone.name]) };
  const { grid: before = grid, boundary, live } = cursor;
  const sameShape = before.shape === grid.shape;

  if (boundary === undefined) {
    if (start < before.start) live.pending = merged([...live.pending, { from: start, to: before.start - 1 }]);
  } else if (!sameShape || before.start !== start) {
    refuseUnlessSeamless(cursor, timetable, boundary, sameShape);
    // An earlier start on the same grid adds windows. Those of another shape would cover finished time again.
    const added = sameShape && start < before.start && startsWindow(timetable, before.start);
    if (added) {
      live.pending = merged([...live.pending, { from: start, to: before.start - 1 }]);
      cursor.sharedThrough = Math.max(before.start, cursor.sharedThrough ?? before.start);
    }
  }
  cursor.grid = grid;
}

/** The time that a new `doneUntil` declares done. */
export function followDoneUntil(cursor: Cursor, timetable: WindowTimetable): TimeRange | undefined {
  const { doneUntil, slots } = timetable;
  if (doneUntil === undefined || doneUntil === cursor.doneUntil) return undefined;
  cursor.doneUntil = doneUntil;
  const last = slots.lastEndingBy(doneUntil);
  if (last < slots.shape.start) return undefined;
  const done = { from: slots.shape.start, to: coverOf(timetable, last).to };
  cursor.live.pending = without(cursor.live.pending, done);
  return done;
}

function startsWindow({ slots }: WindowTimetable, time: number): boolean {
  return time >= slots.shape.start && slots.startAt(time) === time;
}

function refuseUnlessSeamless(cursor: Cursor, timetable: WindowTimetable, boundary: number, sameShape: boolean): void {
  const { zone, doneUntil = ALL_TIME.from } = timetable;
  const at = zone.format(boundary);
  const refuse = (problem: string, fix: string): never => {
    throw new TriplineError("window.edit-refused", { problem: `No window starts, because ${problem}`, fix });
  };

  // With doneUntil the author has said where the new windows take over.
  if (doneUntil >= boundary && doneUntil !== cursor.doneUntil) return;
  if (!startsWindow(timetable, boundary)) {
    refuse(
      `windows were laid out up to ${at}, and after the edit none begins there. That would leave a gap or an overlap.`,
      `Set startTime to ${at}, or set doneUntil to where the new windows should take over, or undo the edit.`,
    );
  }
  const earlier = without(cursor.live.pending, { from: boundary, to: ALL_TIME.to });
  if (!sameShape && (earlier.length > 0 || cursor.backfills.some(isUnderWay))) {
    refuse(
      `windows from before ${at} have yet to run, and the edit would change them.`,
      "Undo the edit, and first let them run or cancel them.",
    );
  }
}
