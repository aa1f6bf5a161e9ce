import { memo } from "../model/memo.ts";
import { ascending, DAY, type Direction, HOUR, MINUTE, nearest, SECOND, type Timeline } from "./timeline.ts";
import type { Zone } from "./zone.ts";

/** The first chosen day at or beyond `day`, in the given direction. */
export type DayFinder = (day: number, direction: Direction) => number | undefined;

export interface WallClockPattern {
  days: DayFinder;
  hours: readonly number[];
  minutes: readonly number[];
  seconds: readonly number[];
}

/**
 * Chosen times on chosen days, as a zone's clocks show them. A time that a clock change skips fires later by the length
 * of the gap. One that it repeats fires the first time, or both times if the pattern names every hour.
 */
export function wallClockTimeline(pattern: WallClockPattern, zone: Zone): Timeline {
  const times = timesOfDay(pattern);
  const passes = pattern.hours.length === 24 ? 2 : 1;

  const slotsNearClockChange = memo(8, (day: number) => {
    const walls = Array.from({ length: times.length }, (_, index) => day * DAY + times.at(index));
    return ascending(walls.flatMap((wall) => zone.instantsOf(wall).slice(0, passes)));
  });

  const isSteady = (day: number): boolean => zone.offsetAt((day - 2) * DAY) === zone.offsetAt((day + 3) * DAY);

  function nearestOnSteadyDay(day: number, time: number, direction: Direction): number | undefined {
    const midnight = day * DAY - zone.offsetAt(day * DAY);
    const sinceMidnight = nearest(times, time - midnight, direction);
    return sinceMidnight === undefined ? undefined : midnight + sinceMidnight;
  }

  // A change at midnight shuffles the slots of two days, so the search starts a day early and ends a day late.
  function search(time: number, direction: Direction): number | undefined {
    const today = zone.dayAt(time);
    let found: number | undefined;
    let day = pattern.days(isSteady(today) ? today : today - direction, direction);
    for (; day !== undefined; day = pattern.days(day + direction, direction)) {
      const steady = isSteady(day);
      const slot = steady
        ? nearestOnSteadyDay(day, time, direction)
        : nearest(slotsNearClockChange(day), time, direction);
      if (slot === undefined) continue;
      if (found !== undefined) return direction === 1 ? Math.min(found, slot) : Math.max(found, slot);
      if (steady) return slot;
      found = slot;
    }
    return found;
  }

  // Schedules that share a timeline fall due together, and ask it the same few questions.
  return { after: memo(8, (time) => search(time, 1)), before: memo(8, (time) => search(time, -1)) };
}

/** Every combination, as milliseconds since midnight. There can be 86,400, so they are worked out on demand. */
function timesOfDay(pattern: WallClockPattern): { length: number; at(index: number): number } {
  const hours = ascending(pattern.hours);
  const minutes = ascending(pattern.minutes);
  const seconds = ascending(pattern.seconds);
  const pick = (list: number[], index: number): number => list[Math.floor(index) % list.length] as number;
  return {
    length: hours.length * minutes.length * seconds.length,
    at: (index) =>
      pick(hours, index / seconds.length / minutes.length) * HOUR +
      pick(minutes, index / seconds.length) * MINUTE +
      pick(seconds, index) * SECOND,
  };
}
