import { z } from "zod";
import { describeError, isUnavailable } from "../../model/problem.ts";
import { deferred, isTruthy } from "../../plugin/fields.ts";
import { defineTask } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";

export const assertTask = defineTask({
  type: "core.execution.Assert",
  summary: "Tests every condition, and fails if any is false or cannot be rendered.",
  config: z.strictObject({
    conditions: z.array(deferred(z.string())).min(1).describe("Each is logged, by its number, if it does not hold."),
    errorMessage: deferred(z.string()).optional().describe("Added to the failure."),
  }),
  examples: [
    { title: "Check an order", config: { conditions: ["{{ trigger.body.total > 0 }}"], errorMessage: "A bad order." } },
  ],
  pure: true,

  async run({ config: { conditions, errorMessage }, log }) {
    let failures = 0;
    for (const [index, condition] of conditions.entries()) {
      let fault: string | undefined;
      try {
        if (!isTruthy(await condition())) fault = "does not hold.";
      } catch (error) {
        if (isUnavailable(error)) throw error;
        fault = `cannot be rendered: ${describeError(error)}`;
      }
      if (fault === undefined) continue;
      failures++;
      log("ERROR", `Condition ${index + 1} ${fault}`);
    }
    if (failures === 0) return undefined;
    const problem = `${failures} of ${conditions.length} conditions failed. ${(await errorMessage?.()) ?? ""}`.trim();
    throw new TaskError("task.assertion-failed", { problem });
  },
});
