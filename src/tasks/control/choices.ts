import { z } from "zod";
import { defineControl } from "../../plugin/control.ts";
import { deferred, isTruthy } from "../../plugin/fields.ts";
import { TaskError } from "../../plugin/task-error.ts";
import { quoted } from "../core/convert.ts";
import { taskList } from "./branches.ts";
import { logging } from "./example-task.ts";

export const ifControl = defineControl({
  type: "core.flow.If",
  summary: "Runs one list of tasks or the other. It decides once, and a resumed execution keeps the decision.",
  config: z.strictObject({
    condition: deferred(z.string()).describe("False when it renders to `false`, `0` or nothing."),
    // biome-ignore lint/suspicious/noThenProperty: it is Kestra's name, and a list is not callable.
    then: taskList("Run when the condition holds.").min(1),
    else: taskList("Run when it does not.").default([]),
  }),
  output: z.object({ evaluationResult: z.boolean().describe("Whether the condition held.") }),
  examples: [
    {
      title: "Treat large orders apart",
      // biome-ignore lint/suspicious/noThenProperty: as above.
      config: { condition: "{{ trigger.body.total > 1000 }}", then: [logging("large", "A large order")] },
    },
  ],
  container: true,

  async run({ config, once, run, setOutputs }) {
    const evaluationResult = await once("condition", async () => isTruthy(await config.condition()));
    setOutputs({ evaluationResult });
    return { state: await run(evaluationResult ? config.then : config.else) };
  },
});

export const switchControl = defineControl({
  type: "core.flow.Switch",
  summary: "Runs the tasks of the case whose name is the value.",
  config: z.strictObject({
    value: deferred(z.string()).describe("Compared with each case's name, as exact text."),
    cases: z.record(z.string(), taskList("The case's tasks.")).default({}).describe("Lists of tasks by value."),
    defaults: taskList("Run when no case matches. Without it, that fails the task.").optional(),
  }),
  output: z.object({
    value: z.string().describe("The rendered value."),
    defaults: z.boolean().describe("True when no case matched."),
  }),
  examples: [
    {
      title: "Route by kind",
      config: {
        value: "{{ trigger.body.kind }}",
        cases: { order: [logging("order", "An order")], refund: [logging("refund", "A refund")] },
        defaults: [logging("other", "Something else")],
      },
    },
  ],
  container: true,

  async run({ config, once, run, setOutputs }) {
    const value = await once("value", () => config.value());
    const matched = Object.hasOwn(config.cases, value);
    setOutputs({ value, defaults: !matched });
    const tasks = matched ? config.cases[value] : config.defaults;
    if (tasks) return { state: await run(tasks) };
    throw new TaskError("switch.no-case", {
      problem: `No case matches ${quoted(value)}. The cases are ${Object.keys(config.cases).join(", ")}.`,
      fix: "Add a case for it, or `defaults`; `defaults: []` does nothing.",
    });
  },
});
