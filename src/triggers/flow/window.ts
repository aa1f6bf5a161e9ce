import { DateTime } from "luxon";
import { z } from "zod";
import { DAY, MINUTE } from "../../calendar/timeline.ts";
import { duration } from "../../plugin/fields.ts";
import { timezone } from "../time/fields.ts";

const timeOfDay = (): z.ZodOptional<z.ZodString> =>
  z
    .string()
    .refine((text) => /^\d\d:/.test(text) && DateTime.fromISO(text).isValid, "Write it like 08:00 or 08:00:00+02:00.")
    .optional();

const positive = (): z.ZodOptional<z.ZodType<number, string>> =>
  duration()
    .refine((milliseconds) => milliseconds > 0, "It must be longer than zero.")
    .optional();

const zone = timezone().optional().describe("Whose days and clocks count. UTC by default.");

export const resetOnSuccess = z
  .boolean()
  .default(true)
  .describe("Once it has fired, everything must be met anew. Otherwise each further match in the window fires.");

export const timeWindow = z
  .strictObject({
    type: z
      .enum(["DURATION_WINDOW", "SLIDING_WINDOW", "DAILY_TIME_WINDOW", "DAILY_TIME_DEADLINE"])
      .optional()
      .describe("SLIDING_WINDOW looks back `window` from each execution. The others follow from their keys."),
    window: positive().describe("The length of each window, P1D by default. Windows are aligned to the clock."),
    windowAdvance: duration().optional().describe("Shifts their start."),
    startTime: timeOfDay().describe("With `endTime`: that part of each day."),
    endTime: timeOfDay().describe("The end of that part."),
    deadline: timeOfDay().describe("From midnight to this time."),
    timezone: zone,
  })
  .optional()
  .describe("Within what time all must be met. By default, one day in UTC.");

/** The same, as Kestra 2 writes it beside `dependsOn`. */
export const dependencyWindow = z
  .strictObject({
    every: positive().describe("The length of each window, P1D by default. Windows are aligned to the clock."),
    offset: duration().optional().describe("Shifts their start."),
    lookback: positive().describe("Instead, looks this far back from each execution."),
    from: timeOfDay().describe("Instead, with `to`: that part of each day."),
    to: timeOfDay().describe("The end of that part."),
    deadline: timeOfDay().describe("Instead, from midnight to this time."),
    timezone: zone,
  })
  .transform(({ every, offset, lookback, from, to, ...others }): TimeWindow => {
    const type = lookback === undefined ? undefined : "SLIDING_WINDOW";
    return { ...others, type, window: lookback ?? every, windowAdvance: offset, startTime: from, endTime: to };
  })
  .optional()
  .describe("Within what time the entries of `dependsOn` must be met. By default, one day in UTC.");

export type TimeWindow = NonNullable<z.output<typeof timeWindow>>;

/** When the window that holds `time` began. Undefined when `time` is in none. */
export function windowStart(rule: TimeWindow, time: number): number | undefined {
  const { type, window = DAY, windowAdvance = 0, startTime, deadline, endTime = deadline } = rule;
  if (type === "SLIDING_WINDOW") return time - window;
  const zoneName = rule.timezone?.name ?? "UTC";
  if (startTime !== undefined || endTime !== undefined) return dailyStart(startTime, endTime, zoneName, time);

  const { offset } = DateTime.fromMillis(time, { zone: zoneName });
  const wallStart = Math.floor((time + offset * MINUTE - windowAdvance) / window) * window + windowAdvance;
  // The offset may have changed since the window began.
  const start = DateTime.fromMillis(wallStart, { zone: "UTC" }).setZone(zoneName, { keepLocalTime: true });
  return Math.min(time, start.toMillis());
}

function dailyStart(from: string | undefined, to: string | undefined, zone: string, time: number): number | undefined {
  const today = (text: string): DateTime => {
    const { zone: ownZone, hour, minute, second } = DateTime.fromISO(text, { zone, setZone: true });
    return DateTime.fromMillis(time, { zone: ownZone }).set({ hour, minute, second, millisecond: 0 });
  };
  const end = today(to ?? "23:59:59");
  const start = from === undefined ? end.startOf("day") : today(from);
  const hasBegun = time >= start.toMillis();
  const hasEnded = time > end.toMillis();
  if (start <= end) return hasBegun && !hasEnded ? start.toMillis() : undefined;
  // It runs past midnight.
  if (hasBegun) return start.toMillis();
  return hasEnded ? undefined : start.minus({ days: 1 }).toMillis();
}
