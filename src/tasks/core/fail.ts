import { z } from "zod";
import { deferred, isTruthy } from "../../plugin/fields.ts";
import { defineTask } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";

export const failTask = defineTask({
  type: "core.execution.Fail",
  summary: "Fails, always or when a condition holds.",
  config: z.strictObject({
    condition: z.string().optional().describe("With this, the task fails only when it renders to something true."),
    errorMessage: deferred(z.string()).optional().describe("What the log says. Rendered only when the task fails."),
  }),
  examples: [
    {
      title: "Stop on an empty order",
      config: { condition: "{{ trigger.body.items is empty }}", errorMessage: "The order has no items." },
    },
  ],
  pure: true,

  async run({ config }) {
    if (config.condition !== undefined && !isTruthy(config.condition)) return undefined;
    throw new TaskError("task.failed", { problem: (await config.errorMessage?.()) ?? "Task failure" });
  },
});
