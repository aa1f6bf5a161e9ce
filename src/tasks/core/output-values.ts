import { z } from "zod";
import type { Data } from "../../model/value.ts";
import { defineTask } from "../../plugin/task.ts";

const values = z.record(z.string(), z.unknown());

export const outputValues = defineTask({
  type: "core.output.OutputValues",
  summary: "Makes several values outputs.",
  config: z.strictObject({ values: values.default({}).describe("Rendered at any depth. A template gives text.") }),
  output: z.object({ values: values.describe("The rendered values.") }),
  examples: [{ title: "Name two values", config: { values: { day: "{{ now() | date('yyyy-MM-dd') }}", retries: 3 } } }],
  pure: true,

  run: ({ config }) => ({ values: config.values as Data }),
});
