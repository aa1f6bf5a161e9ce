import { z } from "zod";
import { LOG_LEVELS } from "../../model/log.ts";
import { defineTask } from "../../plugin/task.ts";

export const logTask = defineTask({
  type: "core.log.Log",
  summary: "Writes to the execution's log.",
  config: z.strictObject({
    message: z.union([z.string(), z.array(z.string())]).describe("The text, or a list with one text for each line."),
    level: z.enum(LOG_LEVELS).default("INFO").describe("The level of the lines."),
  }),
  examples: [{ title: "Say which execution this is", config: { message: "Running {{ execution.id }}" } }],
  pure: true,

  run({ config, log }) {
    for (const line of [config.message].flat()) log(config.level, line);
    return undefined;
  },
});
