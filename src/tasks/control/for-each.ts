import { z } from "zod";
import type { Value } from "../../model/value.ts";
import { type ControlContext, type ControlResult, defineControl } from "../../plugin/control.ts";
import { type ChildTask, type Deferred, deferred, typedValue } from "../../plugin/fields.ts";
import { limitField, runBranches, STARTED, taskList } from "./branches.ts";
import { logging } from "./example-task.ts";
import { fromJsonText, itemTexts } from "./items.ts";

const values = deferred(typedValue()).describe("A list, or an expression that gives one. Repeated items all run.");
const tasks = taskList("Run in order for each item. Their outputs are read as `outputs.<id>[<item>]`.").default([]);
const exampleTasks = [logging("show", "Region {{ taskrun.value }}")];

async function forEachValue(
  context: ControlContext<{ tasks: ChildTask[] }>,
  given: Deferred<Value>,
  limit: number,
): Promise<ControlResult> {
  const { config, once, run } = context;
  const items = await once("values", async () => itemTexts(fromJsonText(await given())));
  const state = await runBranches(context, items, limit, (value, iteration) => run(config.tasks, { value, iteration }));
  return { state };
}

export const forEach = defineControl({
  type: "core.flow.ForEach",
  summary: "Runs tasks for each item of a list, which they read as `taskrun.value`.",
  config: z.strictObject({ values, tasks, concurrencyLimit: limitField("items", 1) }),
  examples: [
    { title: "Visit each region", config: { values: ["eu", "us"], concurrencyLimit: 2, tasks: exampleTasks } },
  ],
  container: true,
  onRestart: { forget: [STARTED] },

  run: (context) => forEachValue(context, context.config.values, context.config.concurrencyLimit),
});

export const eachSequential = defineControl({
  type: "core.flow.EachSequential",
  summary: "Kestra's older form of ForEach, one item at a time.",
  config: z.strictObject({ value: values, tasks }),
  examples: [{ title: "Visit each region", config: { value: ["eu", "us"], tasks: exampleTasks } }],
  container: true,
  onRestart: { forget: [STARTED] },

  run: (context) => forEachValue(context, context.config.value, 1),
});

export const eachParallel = defineControl({
  type: "core.flow.EachParallel",
  summary: "Kestra's older form of ForEach, all items at once.",
  config: z.strictObject({ value: values, tasks, concurrent: limitField("items", 0) }),
  examples: [{ title: "Visit each region", config: { value: ["eu", "us"], tasks: exampleTasks } }],
  container: true,
  onRestart: { forget: [STARTED] },

  run: (context) => forEachValue(context, context.config.value, context.config.concurrent),
});
