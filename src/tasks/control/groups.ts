import { z } from "zod";
import { defineControl } from "../../plugin/control.ts";
import { limitField, runBranches, STARTED, taskList } from "./branches.ts";
import { logging } from "./example-task.ts";

const twoTasks = { tasks: [logging("first", "One"), logging("second", "Two")] };

export const sequential = defineControl({
  type: "core.flow.Sequential",
  summary: "Runs tasks in order, as a group with its own `errors`, `finally`, `retry` and `timeout`.",
  config: z.strictObject({ tasks: taskList("The tasks.").default([]) }),
  examples: [{ title: "Group two tasks", config: twoTasks }],
  container: true,

  run: async ({ config, run }) => ({ state: await run(config.tasks) }),
});

export const parallel = defineControl({
  type: "core.flow.Parallel",
  summary: "Runs tasks at the same time. After a failure none starts, and those under way finish.",
  config: z.strictObject({ tasks: taskList("The tasks.").min(1), concurrent: limitField("tasks", 0) }),
  examples: [{ title: "Run two tasks together", config: twoTasks }],
  container: true,
  onRestart: { forget: [STARTED] },

  async run(context) {
    const { config, run } = context;
    return { state: await runBranches(context, config.tasks, config.concurrent, (task) => run([task])) };
  },
});

export const allowFailure = defineControl({
  type: "core.flow.AllowFailure",
  summary: "Runs tasks in order. If one fails it stops there, ends as WARNING, and the flow goes on.",
  config: z.strictObject({ tasks: taskList("The tasks.").default([]) }),
  examples: [{ title: "Let optional steps fail", config: twoTasks }],
  container: true,
  allowsFailure: true,

  run: async ({ config, run }) => ({ state: await run(config.tasks) }),
});
