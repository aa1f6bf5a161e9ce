import { z } from "zod";
import { defineTask } from "../../plugin/task.ts";

export const returnTask = defineTask({
  type: "core.debug.Return",
  summary: "Renders a text and makes it an output.",
  config: z.strictObject({ format: z.string().optional().describe("The text to render.") }),
  output: z.object({ value: z.string().describe("The rendered text.") }),
  examples: [
    { title: "Name a day's report", config: { format: "report-{{ execution.startDate | date('yyyy-MM-dd') }}" } },
  ],
  pure: true,

  run: ({ config }) => ({ value: config.format }),
});
