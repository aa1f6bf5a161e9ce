import { z } from "zod";
import { type FinalState, succeeded, worst } from "../../model/states.ts";
import { suggestFrom } from "../../model/suggest.ts";
import { type Data, isData } from "../../model/value.ts";
import { defineControl } from "../../plugin/control.ts";
import type { CheckContext } from "../../plugin/definition.ts";
import { type ChildTask, childTask, fixed } from "../../plugin/fields.ts";
import { limitField, STARTED } from "./branches.ts";
import { logging } from "./example-task.ts";

const entry = z.strictObject({
  task: childTask().describe("The task."),
  dependsOn: fixed(z.array(z.string())).default([]).describe("Ids of tasks in this Dag that must end first."),
});

export const dag = defineControl({
  type: "core.flow.Dag",
  summary: "Runs each task as soon as those it depends on have ended. After a failure none starts.",
  config: z.strictObject({
    tasks: z.array(entry).min(1).describe("The tasks, each with what it waits for."),
    concurrent: limitField("tasks", 0),
  }),
  examples: [
    {
      title: "Join two extracts",
      config: {
        tasks: [
          { task: logging("orders", "Extract orders") },
          { task: logging("customers", "Extract customers") },
          { task: logging("join", "Join them"), dependsOn: ["orders", "customers"] },
        ],
      },
    },
  ],
  container: true,
  onRestart: { forget: [STARTED] },
  check: checkDependencies,

  async run({ config, once, recall, run }) {
    const startedBeforeFailure = recall<string[]>(STARTED);
    const waiting = new Set(config.tasks.filter(({ task }) => startedBeforeFailure?.includes(task.id) ?? true));
    const running = new Set<Promise<void>>();
    const started: string[] = [];
    const ended = new Set<string>();
    let state: FinalState = "SUCCESS";

    async function runTask(task: ChildTask): Promise<void> {
      started.push(task.id);
      const reached = await run([task]);
      state = worst(state, reached);
      ended.add(task.id);
      if (succeeded(reached) || startedBeforeFailure) return;
      waiting.clear();
      await once(STARTED, () => started);
    }

    while (waiting.size + running.size > 0) {
      for (const next of waiting) {
        if (running.size >= (config.concurrent || Infinity) || !next.dependsOn.every((id) => ended.has(id))) continue;
        waiting.delete(next);
        const branch: Promise<void> = runTask(next.task).then(() => void running.delete(branch));
        running.add(branch);
      }
      await Promise.race(running);
    }
    return { state };
  },
});

function checkDependencies({ given, report }: CheckContext<unknown>): void {
  const entries = [given.tasks].flat().filter(isData);
  const idOf = ({ task }: Data): string => String(isData(task) && task.id);
  const needs = (each: Data): string[] => [each.dependsOn ?? []].flat().map(String);
  const ids = entries.map(idOf);

  for (const [index, each] of entries.entries()) {
    for (const id of needs(each).filter((id) => !ids.includes(id))) {
      const problem = `"${idOf(each)}" depends on "${id}", which is not a task of this Dag.`;
      report({ code: "dag.unknown-task", path: ["tasks", index, "dependsOn"], problem, fix: suggestFrom(id, ids) });
    }
  }

  const stuck = new Map(entries.map((each) => [idOf(each), needs(each)]));
  for (let before = Infinity; stuck.size < before;) {
    before = stuck.size;
    for (const [id, needed] of stuck) if (!needed.some((other) => stuck.has(other))) stuck.delete(id);
  }
  if (stuck.size === 0) return;
  const problem = `These tasks can never start, because of a circle in dependsOn: ${[...stuck.keys()].join(", ")}.`;
  report({ code: "dag.cycle", path: ["tasks"], problem, fix: "Remove one of the dependencies that form it." });
}
