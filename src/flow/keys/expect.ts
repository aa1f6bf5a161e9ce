import { z } from "zod";
import { cronTimeline, parseCron } from "../../calendar/cron.ts";
import { UTC, zoneNamed } from "../../calendar/zone.ts";
import { duration, readText } from "../../plugin/fields.ts";
import type { Expectation } from "../compiled.ts";

export const expectation = z
  .strictObject({
    every: duration()
      .refine((milliseconds) => milliseconds >= 1000, "It must be a second or more.")
      .optional()
      .describe("The longest silence that is normal."),
    by: readText("cron", (text) => parseCron(text))
      .optional()
      .describe("Deadlines. An event must come between each one and the next."),
    timezone: readText("time zone", zoneNamed).optional().describe("Of `by`. UTC by default."),
  })
  .transform(({ every, by, timezone: zone = UTC }, context): Expectation => {
    if (every !== undefined && !by) return { every };
    if (every === undefined && by) return { deadlines: cronTimeline(by, zone), zone };
    context.addIssue('It needs exactly one of "every" and "by".');
    return z.NEVER;
  });
