import cronstrue from "cronstrue";
import type { TimeRange } from "../model/time-range.ts";
import type { Cron } from "./cron.ts";
import { type Recurrence, type RecurrenceSchedule, scheduleInForce } from "./recurrence.ts";
import { NO_TIME, spanInWords } from "./span.ts";
import { ascending, DAY, HOUR, MINUTE } from "./timeline.ts";
import type { WindowShape } from "./windows.ts";
import { formatClock, type Zone } from "./zone.ts";

const MOST_TIMES_LISTED = 8;
const ORDINALS = ["first", "second", "third", "fourth", "fifth"];

export function cronInWords({ expression }: Cron): string {
  // Without its seconds field when that is zero, which reads better.
  const sentence = cronstrue.toString(expression.replace(/^0 /, ""), { use24HourTimeFormat: true, verbose: true });
  return sentence
    .replace(/, every (minute|hour)(?=,|$)/g, "")
    .replace(/^(Every [^,]+), every day$/, "$1")
    .replace(/only on (\w+day)\b(?! through| and|, \w+day)/, "only on $1s");
}

export function recurrenceInWords(recurrence: Recurrence, zone: Zone): string {
  const { frequency, interval, start } = recurrence;
  const unit = frequency.toLowerCase();
  const every = interval === 1 ? `Every ${unit}` : `Every ${interval} ${unit}s`;
  const schedule = scheduleInForce(recurrence);
  if (!schedule) return every;
  return [every, daysInWords(schedule), timesInWords(schedule, zone.wallAt(start) % DAY)].filter(Boolean).join(" ");
}

export function datesInWords(times: number[], zone: Zone): string {
  const dates = ascending(times).map((time) => zone.format(time));
  return dates.length > MOST_TIMES_LISTED
    ? `At ${dates.length} times from ${dates[0]} to ${dates.at(-1)}`
    : `At ${list(dates)}`;
}

export function windowsInWords({ size, every, start, end, zone }: WindowShape, delay: number): string {
  const step = every ? `, one every ${spanInWords(every)}` : "";
  const wait = delay > 0 ? `, each due ${spanInWords({ ...NO_TIME, milliseconds: delay })} after it ends` : "";
  return `Windows of ${spanInWords(size)}${step}${wait}${rangeInWords({ from: start, to: end }, zone)}`;
}

/** A clause to append; empty for a range with no bounds. */
export function rangeInWords({ from, to }: Partial<TimeRange>, zone: Zone): string {
  const start = from === undefined ? "" : `, from ${zone.format(from)}`;
  return to === undefined ? start : `${start}, until ${zone.format(to)}`;
}

function daysInWords({ weekDays, monthDays, monthlyOccurrences }: RecurrenceSchedule): string | undefined {
  const days =
    weekDays ??
    monthDays?.map((day) => (day > 0 ? `day ${day}` : `the ${position(day)} day`)) ??
    monthlyOccurrences?.map(({ day, occurrence }) =>
      occurrence ? `the ${position(occurrence)} ${day}` : `every ${day}`,
    );
  return days && `on ${list(days)}`;
}

function timesInWords({ hours, minutes }: RecurrenceSchedule, startOfDay: number): string {
  if (!hours && minutes) return `at minute ${list(ascending(minutes))} of every hour`;
  const allHours = ascending(hours ?? [Math.floor(startOfDay / HOUR)]);
  const allMinutes = ascending(minutes ?? [Math.floor((startOfDay % HOUR) / MINUTE)]);
  if (allHours.length * allMinutes.length > MOST_TIMES_LISTED) {
    return `at minute ${list(allMinutes)} of hour ${list(allHours)}`;
  }
  return `at ${list(allHours.flatMap((hour) => allMinutes.map((minute) => formatClock(hour * HOUR + minute * MINUTE))))}`;
}

function position(number: number): string {
  if (number === -1) return "last";
  const count = Math.abs(number);
  const suffix = { 21: "st", 22: "nd", 23: "rd", 31: "st" }[count] ?? "th";
  const ordinal = ORDINALS[count - 1] ?? count + suffix;
  return number < 0 ? `${ordinal} last` : ordinal;
}

function list(items: (string | number)[]): string {
  return new Intl.ListFormat("en-GB").format(items.map(String));
}
