import { z } from "zod";
import { DAY, MINUTE } from "../../calendar/timeline.ts";
import { duration } from "../../plugin/fields.ts";
import { rendered, truthy } from "./fields.ts";

const MOST_EVENTS = 100_000;

export const batch = z
  .strictObject({
    key: rendered(z.string()).optional().describe("Events with the same key are gathered. By default all are."),
    size: z.int().min(1).max(MOST_EVENTS).default(10_000).describe("It closes when it has this many events."),
    maxWait: duration()
      .optional()
      .describe("It closes this long after its first event. Without this or `quiet`: PT5M, or with `until` P1D."),
    quiet: duration().optional().describe("It closes once no event has come for this long."),
    until: rendered(truthy())
      .optional()
      .describe("It closes once this holds over `trigger.events`. If time runs out first, it alerts and runs nothing."),
  })
  // No event may wait for ever.
  .transform(({ maxWait, quiet, ...others }) => {
    const longestByDefault = others.until ? DAY : 5 * MINUTE;
    return {
      ...others,
      maxWait: maxWait ?? (quiet === undefined ? longestByDefault : Infinity),
      quiet: quiet ?? Infinity,
    };
  });
