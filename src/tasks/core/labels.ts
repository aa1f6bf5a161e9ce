import { z } from "zod";
import { labels } from "../../plugin/fields.ts";
import { defineTask } from "../../plugin/task.ts";

export const labelsTask = defineTask({
  type: "core.execution.Labels",
  summary: "Adds labels to the execution, or replaces those of the same name.",
  config: z.strictObject({ labels: labels.describe("A map, a list of `{key, value}`, or either as JSON text.") }),
  examples: [
    { title: "Make a run findable by its customer", config: { labels: { customer: "{{ trigger.body.customer }}" } } },
  ],
  pure: true,

  run({ config, setLabels }) {
    setLabels(config.labels);
    return undefined;
  },
});
