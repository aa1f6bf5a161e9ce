import { ALL_TIME, type TimeRange } from "../model/time-range.ts";
import { addSpans, averageLength, followsCalendar, NO_TIME, type Span, shift } from "./span.ts";
import { Steps } from "./steps.ts";
import { bounded, HOUR, SECOND, type Timeline } from "./timeline.ts";
import type { Zone } from "./zone.ts";

export interface WindowShape {
  start: number;
  /** Only windows that end by then exist. */
  end?: number;
  size: Span;
  every?: Span;
  zone: Zone;
}

/** Where a window looks for the windows that it depends on, relative to its own start. */
export interface Reach {
  offset?: Span;
  /** The dependent window's own size by default. */
  size?: Span;
}

/** From `start` up to, but not including, `end`. */
export interface Period {
  start: number;
  end: number;
}

/** A series of windows. A window's slot, by which it is known everywhere, is its start. */
export class Windows implements Timeline {
  readonly after: Timeline["after"];
  readonly before: Timeline["before"];
  /** Numbers the windows from 0. */
  readonly steps: Steps;

  constructor(readonly shape: WindowShape) {
    this.steps = new Steps(shape.start, shape.every ?? shape.size, shape.zone);
    const starts = bounded(this.steps, { from: shape.start, to: this.lastEndingBy(shape.end ?? ALL_TIME.to) });
    this.after = starts.after;
    this.before = starts.before;
  }

  endOf(start: number): number {
    return this.steps.at(this.steps.indexAt(start), this.shape.size);
  }

  /** How many windows start in the range. */
  count({ from, to }: TimeRange): number {
    const first = this.after(from - 1);
    const last = this.before(to + 1);
    if (first === undefined || last === undefined || first > last) return 0;
    return this.steps.indexAt(last) - this.steps.indexAt(first) + 1;
  }

  /** Where the following window starts, or would if the series went on. */
  nextStart(start: number): number {
    return this.steps.after(start);
  }

  /** The start of the last window to begin by `time`, also past the series' end. */
  startAt(time: number): number {
    return this.steps.before(time + 1);
  }

  /** The start of the last window to end by `time`, as though the series had no beginning and no end. */
  lastEndingBy(time: number): number {
    const { size, every = size, zone } = this.shape;
    // Windows of a day that start every few minutes end out of order around a clock change. None may count as ended early.
    const margin = followsCalendar(size) && !followsCalendar(every) ? 3 * HOUR : 0;
    let index = this.steps.indexAt(shift(time, addSpans(NO_TIME, size, -1), zone) - margin);
    while (this.steps.at(index, size) > time) index--;
    while (this.steps.at(index + 1, size) <= time) index++;
    // A day that the zone skipped altogether is no window.
    return this.steps.before(this.steps.at(index + 1));
  }

  /** The time that the window at `start` depends on. */
  periodReached(start: number, { offset = NO_TIME, size = this.shape.size }: Reach): Period {
    const index = this.steps.indexAt(start);
    return { start: this.steps.at(index, offset), end: this.steps.at(index, addSpans(offset, size)) };
  }

  /**
   * The first and last window that overlap the period, also past the series' end; undefined if none does. Times compare
   * in whole seconds, since series that are meant to line up often differ by milliseconds.
   */
  overlapping(period: Period): TimeRange | undefined {
    const from = Math.max(
      this.shape.start,
      this.steps.after(this.lastEndingBy(wholeSecond(period.start) + SECOND - 1)),
    );
    const to = this.steps.before(wholeSecond(period.end));
    return from <= to ? { from, to } : undefined;
  }
}

/** Whether a self-dependency covers part of the window itself, which would then wait for ever. */
export function reachesItself(windowSize: Span, { offset = NO_TIME, size = windowSize }: Reach): boolean {
  return averageLength(addSpans(offset, size)) > 0;
}

function wholeSecond(time: number): number {
  return Math.floor(time / SECOND) * SECOND;
}
