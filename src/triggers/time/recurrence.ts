import { z } from "zod";
import { FREQUENCIES, WEEKDAYS } from "../../calendar/recurrence.ts";
import { parseDate } from "../../model/dates.ts";
import type { ConfigProblem } from "../../plugin/definition.ts";
import { anyCase, dateText, timezone } from "./fields.ts";

/** Data Factory takes one value or a list, and writes an empty list for none. */
function oneOrMore<Item extends z.ZodType>(item: Item): z.ZodType<z.output<Item>[] | undefined> {
  return z.union([z.array(item), item]).transform((given) => {
    const items = [given].flat() as z.output<Item>[];
    return items.length > 0 ? items : undefined;
  });
}

function position(most: number): z.ZodInt {
  const zeroIsNone = "Count from 1, or from -1 for the last.";
  return z.int().min(-most).max(most).refine(Boolean, zeroIsNone);
}

const occurrence = z.strictObject({
  day: anyCase(WEEKDAYS).describe("A day of the week."),
  occurrence: position(5).optional().describe("Which one in the month: 1 is the first, -1 the last. All by default."),
});

const schedule = z.strictObject({
  minutes: oneOrMore(z.int().min(0).max(59)).optional().describe("The minute of `startTime` by default."),
  hours: oneOrMore(z.int().min(0).max(23))
    .optional()
    .describe("By default every hour if `minutes` is given, else the hour of `startTime`."),
  weekDays: oneOrMore(anyCase(WEEKDAYS)).optional().describe("With `Week`. The weekday of `startTime` by default."),
  monthDays: oneOrMore(position(31)).optional().describe("With `Month`. -1 is the last day. Short months are skipped."),
  monthlyOccurrences: oneOrMore(occurrence).optional().describe("With `Month`: days such as the last Friday."),
});

export const recurrence = z.strictObject({
  frequency: anyCase(FREQUENCIES).describe(
    "Minutes and hours elapse; days, weeks and months follow the zone's clocks.",
  ),
  interval: z.int().min(1).max(1000).default(1).describe("How many of those lie between two periods."),
  startTime: dateText().optional().describe("Periods are counted from here. Required, here or on the trigger."),
  endTime: dateText().optional().describe("Nothing fires later."),
  timeZone: timezone().optional().describe("The same as the trigger's `timezone`."),
  schedule: schedule.optional().describe("The days and times within each period."),
});

export type WrittenRecurrence = z.output<typeof recurrence>;

/** What is wrong within a recurrence. Paths start inside it. */
export function* recurrenceProblems(written: WrittenRecurrence): Generator<ConfigProblem> {
  const { frequency, schedule = {}, startTime, timeZone } = written;
  const code = "time.bad-recurrence";

  if (startTime && timeZone && timeZone.name !== "UTC" && /z$/i.test(startTime) && parseDate(startTime).hasOffset) {
    yield {
      code,
      severity: "warning",
      path: ["startTime"],
      problem: `startTime ends in Z, so it is a time in UTC, while the schedule follows ${timeZone.name}.`,
      fix: "Remove the Z if you mean the time on that zone's clocks.",
    };
  }

  if (frequency === "Minute" || frequency === "Hour") {
    if (!Object.values(schedule).some(Boolean)) return;
    const problem = `A schedule is ignored with frequency: ${frequency}.`;
    yield { code, severity: "warning", path: ["schedule"], problem, fix: "Remove it, or use Day, Week or Month." };
    return;
  }

  const needs = { weekDays: "Week", monthDays: "Month", monthlyOccurrences: "Month" } as const;
  for (const [key, needed] of Object.entries(needs)) {
    if (!schedule[key as keyof typeof needs] || frequency === needed) continue;
    const problem = `${key} has no meaning with frequency: ${frequency}.`;
    yield { code, path: ["schedule", key], problem, fix: `Use frequency: ${needed}, or remove ${key}.` };
  }

  if (schedule.monthDays && schedule.monthlyOccurrences) {
    yield {
      code,
      path: ["schedule", "monthlyOccurrences"],
      problem: "monthDays and monthlyOccurrences cannot be combined.",
      fix: "Give each a trigger of its own.",
    };
  }
}
