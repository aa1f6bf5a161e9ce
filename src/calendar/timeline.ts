import { ALL_TIME, type TimeRange } from "../model/time-range.ts";

/** An ordered set of instants, in epoch milliseconds. The answers depend on nothing but the question. */
export interface Timeline {
  /** The first slot strictly later than `time`. */
  after(time: number): number | undefined;
  /** The last slot strictly earlier than `time`. */
  before(time: number): number | undefined;
}

/** Forwards or backwards in time. */
export type Direction = 1 | -1;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** Ascending numbers, which need not be held in memory. */
export interface SortedList {
  readonly length: number;
  at(index: number): number | undefined;
}

/** The first entry strictly beyond `value` in the given direction. */
export function nearest(list: SortedList, value: number, direction: Direction): number | undefined {
  let low = 0;
  let high = list.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    const entry = list.at(middle) as number;
    if (entry < value || (entry === value && direction === 1)) low = middle + 1;
    else high = middle;
  }
  const index = direction === 1 ? low : low - 1;
  return index >= 0 && index < list.length ? list.at(index) : undefined;
}

export function ascending(numbers: Iterable<number>): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}

export function listTimeline(times: number[]): Timeline {
  const sorted = ascending(times);
  return {
    after: (time) => nearest(sorted, time, 1),
    before: (time) => nearest(sorted, time, -1),
  };
}

/** Only the slots within the range. */
export function bounded(timeline: Timeline, { from = ALL_TIME.from, to = ALL_TIME.to }: Partial<TimeRange>): Timeline {
  const within = (slot: number | undefined): number | undefined =>
    slot !== undefined && slot >= from && slot <= to ? slot : undefined;
  return {
    after: (time) => within(timeline.after(Math.max(time, from - 1))),
    before: (time) => within(timeline.before(Math.min(time, to + 1))),
  };
}

export function* slotsIn(timeline: Timeline, { from, to }: TimeRange, direction: Direction = 1): Generator<number> {
  let slot = direction === 1 ? timeline.after(from - 1) : timeline.before(to + 1);
  while (slot !== undefined && slot >= from && slot <= to) {
    yield slot;
    slot = direction === 1 ? timeline.after(slot) : timeline.before(slot);
  }
}

/** Up to `count` slots in the ranges, which are in order: the earliest, or going backwards the latest. */
export function firstSlots(timeline: Timeline, ranges: TimeRange[], count: number, direction: Direction = 1): number[] {
  const found: number[] = [];
  for (const range of direction === 1 ? ranges : ranges.toReversed()) {
    for (const slot of slotsIn(timeline, range, direction)) {
      if (found.push(slot) >= count) return found;
    }
  }
  return found;
}
