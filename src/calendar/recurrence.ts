import { NO_TIME, type Span } from "./span.ts";
import { Steps } from "./steps.ts";
import { ascending, bounded, DAY, HOUR, MINUTE, nearest, type Timeline } from "./timeline.ts";
import { type DayFinder, wallClockTimeline } from "./wall-clock.ts";
import type { Zone } from "./zone.ts";

export const FREQUENCIES = ["Minute", "Hour", "Day", "Week", "Month"] as const;
export const WEEKDAYS = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"] as const;

export type Frequency = (typeof FREQUENCIES)[number];
export type Weekday = (typeof WEEKDAYS)[number];

/** Azure Data Factory's way of writing a schedule. */
export interface Recurrence {
  frequency: Frequency;
  interval: number;
  start: number;
  schedule?: RecurrenceSchedule;
}

export interface RecurrenceSchedule {
  minutes?: number[];
  hours?: number[];
  weekDays?: Weekday[];
  /** Negative numbers count from the month's end. */
  monthDays?: number[];
  monthlyOccurrences?: { day: Weekday; occurrence?: number }[];
}

const UNITS: Record<Frequency, (count: number) => Span> = {
  Minute: (count) => ({ ...NO_TIME, milliseconds: count * MINUTE }),
  Hour: (count) => ({ ...NO_TIME, milliseconds: count * HOUR }),
  Day: (count) => ({ ...NO_TIME, days: count }),
  Week: (count) => ({ ...NO_TIME, days: count * 7 }),
  Month: (count) => ({ ...NO_TIME, months: count }),
};

// The calendar repeats after 400 years, so a rule that chooses no day in that many months never will.
const MONTHS_IN_CYCLE = 4800;
// Day 0, 1 January 1970, was a Thursday.
const FIRST_MONDAY = 4;

export function recurrenceTimeline(recurrence: Recurrence, zone: Zone): Timeline {
  const { frequency, interval, start } = recurrence;
  const schedule = scheduleInForce(recurrence);
  if (!schedule) return bounded(new Steps(start, UNITS[frequency](interval), zone), { from: start });

  const wall = new Date(zone.wallAt(start));
  const pattern = {
    days: dayFinder(periodsOf(frequency, schedule, zone.dayAt(start)), interval),
    hours: schedule.hours ?? (schedule.minutes ? [...Array(24).keys()] : [wall.getUTCHours()]),
    minutes: schedule.minutes ?? [wall.getUTCMinutes()],
    seconds: [wall.getUTCSeconds()],
  };
  return bounded(wallClockTimeline(pattern, zone), { from: start - wall.getUTCMilliseconds() });
}

/** Minutes and hours take no schedule, and an empty one is none. */
export function scheduleInForce({ frequency, schedule }: Recurrence): RecurrenceSchedule | undefined {
  if (frequency === "Minute" || frequency === "Hour") return undefined;
  return Object.values(schedule ?? {}).some(Boolean) ? schedule : undefined;
}

/** Days, weeks or months, numbered from the one that holds the start. */
interface Periods {
  holding(day: number): number;
  chosenDays(period: number): number[];
}

function periodsOf(frequency: Frequency, schedule: RecurrenceSchedule, startDay: number): Periods {
  if (frequency === "Day") return { holding: (day) => day - startDay, chosenDays: (period) => [startDay + period] };

  if (frequency === "Week") {
    const monday = startDay - weekdayOf(startDay);
    const weekdays = ascending(schedule.weekDays?.map((name) => WEEKDAYS.indexOf(name)) ?? [weekdayOf(startDay)]);
    return {
      holding: (day) => Math.floor((day - monday) / 7),
      chosenDays: (period) => weekdays.map((weekday) => monday + period * 7 + weekday),
    };
  }

  const startMonth = monthOf(startDay);
  const { monthlyOccurrences, monthDays = [new Date(startDay * DAY).getUTCDate()] } = schedule;
  return {
    holding: (day) => monthOf(day) - startMonth,
    chosenDays(period) {
      const days = daysOfMonth(startMonth + period);
      if (!monthlyOccurrences) return ascending(monthDays.flatMap((position) => pick(days, position)));
      return ascending(
        monthlyOccurrences.flatMap(({ day: name, occurrence }) => {
          const matching = days.filter((day) => WEEKDAYS[weekdayOf(day)] === name);
          return occurrence === undefined ? matching : pick(matching, occurrence);
        }),
      );
    },
  };
}

function dayFinder(periods: Periods, interval: number): DayFinder {
  return (day, direction) => {
    let period = Math.floor(periods.holding(day) / interval) * interval;
    for (let tried = 0; tried <= MONTHS_IN_CYCLE; tried++, period += direction * interval) {
      const found = nearest(periods.chosenDays(period), day - direction, direction);
      if (found !== undefined) return found;
    }
    return undefined;
  };
}

/** The entry at a position counted from 1, or from the end if negative; nothing if the list is too short. */
function pick(days: number[], position: number): number[] {
  const day = days.at(position > 0 ? position - 1 : position);
  return day === undefined ? [] : [day];
}

/** Monday is 0. */
function weekdayOf(day: number): number {
  return (((day - FIRST_MONDAY) % 7) + 7) % 7;
}

/** Months since January 1970. */
function monthOf(day: number): number {
  const date = new Date(day * DAY);
  return (date.getUTCFullYear() - 1970) * 12 + date.getUTCMonth();
}

function daysOfMonth(month: number): number[] {
  const first = Date.UTC(1970, month) / DAY;
  return Array.from({ length: Date.UTC(1970, month + 1) / DAY - first }, (_, index) => first + index);
}
