import { CronExpressionParser } from "cron-parser";
import { memo } from "../model/memo.ts";
import { describeError, TriplineError } from "../model/problem.ts";
import { bounded, DAY, SECOND, type Timeline } from "./timeline.ts";
import { type DayFinder, type WallClockPattern, wallClockTimeline } from "./wall-clock.ts";
import type { Zone } from "./zone.ts";

// cron-parser reads the fields and chooses the days, in UTC. Zones are applied here, because around a clock change its
// answer depends on the moment it is asked from.

const NICKNAMES = new Map([
  ["@yearly", "0 0 1 1 *"],
  ["@annually", "0 0 1 1 *"],
  ["@monthly", "0 0 1 * *"],
  ["@weekly", "0 0 * * 0"],
  ["@daily", "0 0 * * *"],
  ["@midnight", "0 0 * * *"],
  ["@hourly", "0 * * * *"],
]);

export interface Cron extends WallClockPattern {
  /** Always six fields, seconds first. */
  expression: string;
}

/** Throws a TriplineError for an expression that is malformed or matches no date. */
export function parseCron(text: string, withSeconds = false): Cron {
  const nickname = NICKNAMES.get(text.trim().toLowerCase());
  if (nickname) return parseSixFields(`0 ${nickname}`);

  const fields = text.toUpperCase().split(/\s+/).filter(Boolean);
  if (fields.length !== (withSeconds ? 6 : 5)) throw wrongFieldCount(text, fields.length, withSeconds);
  try {
    return parseSixFields((withSeconds ? fields : ["0", ...fields]).map(withoutRepeats).join(" "));
  } catch (cause) {
    if (/day of month definition|loop limit/i.test(describeError(cause))) {
      throw new TriplineError("time.never-fires", {
        problem: `The cron expression "${text}" matches no date.`,
        fix: "Choose a day that its month has. L stands for the last day of any month.",
      });
    }
    throw new TriplineError("time.bad-cron", {
      problem: `"${text}" is not a cron expression: ${describeError(cause)}.`,
      fix: "The fields are minute (0-59), hour (0-23), day (1-31), month (1-12) and weekday (0-7, Sunday at both ends).",
    });
  }
}

const FIELD_NAMES = ["second", "minute", "hour", "dayOfMonth", "month", "dayOfWeek"] as const;

/** Cron lets a list name a value twice, as `0,7` does Sunday. cron-parser refuses some of those. */
function withoutRepeats(field: string, position: number): string {
  const name = FIELD_NAMES[position];
  if (!name || !/^[^,]+(,[^,]+)+$/.test(field) || /#|\b\d?[LH]\b/.test(field)) return field;
  const values = field.split(",").flatMap((item) => {
    const alone = FIELD_NAMES.map((other) => (other === name ? item : "*")).join(" ");
    const numbers = CronExpressionParser.parse(alone).fields[name].values.map(Number);
    return [...new Set(name === "dayOfWeek" ? numbers.map((day) => day % 7) : numbers)];
  });
  const distinct = new Set(values);
  return distinct.size === values.length ? field : [...distinct].sort((first, second) => first - second).join(",");
}

export function cronTimeline(cron: Cron, zone: Zone): Timeline {
  return timelinesOf(cron)(zone);
}

const timelinesOf = memo(5000, (cron: Cron) => memo(100, (zone: Zone) => bounded(wallClockTimeline(cron, zone), {})));

const parseSixFields = memo(5000, (expression: string): Cron => {
  // cron-parser would draw a random value for H, so nodes and restarts would disagree on the slots.
  if (/\bH\b/.test(expression)) throw new Error("H is not supported");
  const { hour, minute, second } = CronExpressionParser.parse(expression).fields;
  const days = daysMatching(expression.split(" ").slice(3).join(" "));
  return { expression, days, hours: hour.values, minutes: minute.values, seconds: second.values };
});

/** Shared by all schedules with the same day, month and weekday fields, which is most of them. */
const daysMatching = memo(1000, (dayFields: string): DayFinder => {
  const midnights = CronExpressionParser.parse(`0 0 0 ${dayFields}`, { tz: "UTC", currentDate: 0 });
  // Throws when no date matches.
  midnights.next();
  const onOrAfter = memo(64, (day: number) => {
    midnights.reset(new Date(day * DAY - SECOND));
    return midnights.next().getTime() / DAY;
  });
  const onOrBefore = memo(64, (day: number) => {
    midnights.reset(new Date(day * DAY + SECOND));
    return midnights.prev().getTime() / DAY;
  });
  return (day, direction) => (direction === 1 ? onOrAfter(day) : onOrBefore(day));
});

function wrongFieldCount(text: string, count: number, withSeconds: boolean): TriplineError {
  const needed = withSeconds ? "six, seconds first" : "five: minute, hour, day, month and weekday";
  let fix = `Write one such as "${withSeconds ? "0 " : ""}0 9 * * 1-5", or use ${[...NICKNAMES.keys()].join(", ")}.`;
  if (count === 6) fix = "If the first field is seconds, add withSeconds: true.";
  if (count === 5) fix = "Add the seconds, or remove withSeconds.";
  return new TriplineError("time.bad-cron", {
    problem: `The cron expression "${text}" has ${count} ${count === 1 ? "field" : "fields"}, but needs ${needed}.`,
    fix,
  });
}
