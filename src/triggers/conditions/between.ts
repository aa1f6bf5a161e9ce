import type { DateTime } from "luxon";
import { z } from "zod";
import { DAY, MINUTE } from "../../calendar/timeline.ts";
import { type ParsedDate, parseDate } from "../../model/dates.ts";
import { TriplineError } from "../../model/problem.ts";
import { defineCondition } from "../../plugin/condition.ts";
import type { CheckContext } from "../../plugin/definition.ts";
import { readText } from "../../plugin/fields.ts";
import { dateText } from "../time/fields.ts";
import { momentKeys, momentOf } from "./moment.ts";

export const dateTimeBetween = defineCondition({
  type: "core.condition.DateTimeBetween",
  summary: "Holds strictly between two moments. One bound is enough.",
  config: z.strictObject({
    after: dateText().optional().describe("Holds only after this moment."),
    before: dateText().optional().describe("Holds only before this moment."),
    ...momentKeys,
  }),
  examples: [{ title: "During a campaign", config: { after: "2031-11-20", before: "2031-12-01" } }],

  check(context) {
    needOneBound(context);
    const { after, before } = context.config;
    if (!after || !before || parseDate(after).time < parseDate(before).time) return;
    context.report({
      code: "condition.never-holds",
      severity: "warning",
      path: ["after"],
      problem: `No time is both after ${after} and before ${before}, so this condition never holds.`,
      fix: "Swap the two.",
    });
  },

  test(context) {
    const { after, before } = context.config;
    const moment = momentOf(context);
    const timeOf = (bound: string): number => parseDate(bound, moment.zoneName).time;
    return (!after || moment.toMillis() > timeOf(after)) && (!before || moment.toMillis() < timeOf(before));
  },
});

const timeOfDay = readText("time of day", (text) => {
  try {
    return parseDate(`1970-01-01 ${text}`);
  } catch {
    throw new TriplineError("time.bad-time-of-day", {
      problem: `"${text}" is not a time of day.`,
      fix: "Write it like 08:00 or 08:00:00+02:00.",
    });
  }
});

export const timeBetween = defineCondition({
  type: "core.condition.TimeBetween",
  summary: "Holds strictly between two times of day, across midnight if `after` is the later one. One bound is enough.",
  config: z.strictObject({
    after: timeOfDay.optional().describe("Holds only after this time, such as `08:00` or `08:00:00+02:00`."),
    before: timeOfDay.optional().describe("Holds only before this time."),
    ...momentKeys,
  }),
  examples: [{ title: "At night in Madrid", config: { after: "22:00", before: "06:00", timezone: "Europe/Madrid" } }],
  check: needOneBound,

  test(context) {
    const { after, before } = context.config;
    const moment = momentOf(context);
    // Everything is read on the clocks of the first bound, so that two bounds may have different offsets.
    const offset = offsetOf(after ?? before, moment);
    const read = (bound: ParsedDate): number =>
      sinceMidnight(bound.dateTime.toMillis() + (bound.dateTime.offset - offsetOf(bound, moment)) * MINUTE, offset);

    const time = sinceMidnight(moment.toMillis(), offset);
    const from = after ? read(after) : -Infinity;
    const to = before ? read(before) : Infinity;
    return from <= to ? time > from && time < to : time > from || time < to;
  },
});

/** In minutes. A bound without an offset follows the moment's own clocks. */
function offsetOf(bound: ParsedDate | undefined, moment: DateTime): number {
  return bound?.hasOffset ? bound.dateTime.offset : moment.offset;
}

function sinceMidnight(time: number, offsetMinutes: number): number {
  return (((time + offsetMinutes * MINUTE) % DAY) + DAY) % DAY;
}

function needOneBound({ given, report }: Pick<CheckContext<unknown>, "given" | "report">): void {
  if (given.after !== undefined || given.before !== undefined) return;
  report({
    code: "condition.no-bound",
    path: [],
    problem: "The condition has no bound.",
    fix: "Give after, before or both.",
  });
}
