import type { Value } from "../../model/value.ts";
import { Origin } from "../origin.ts";
import type { Run } from "../run.ts";
import { memberOf, missingMember } from "../values/access.ts";
import { asList, asMap, type Given } from "../values/expect.ts";
import { entriesOf, printValue } from "../values/print.ts";
import { type TemplateFunction, templateFunction } from "./builtin.ts";

function fromScope(name: string, run: Run): Value {
  run.touch(Origin.data);
  return run.scope.get(name) ?? null;
}

/** A loop keys its tasks' outputs by item, with one level for each loop, the outermost first. */
function currentEachOutput([outputs = null]: Given[], run: Run): Value {
  const parents = asList(fromScope("parents", run) ?? []).map((parent) => memberOf(parent, "taskrun"));
  const taskRuns = [...parents.toReversed(), fromScope("taskrun", run)];
  const items = taskRuns.map((taskRun) => memberOf(taskRun, "value")).filter((item) => item !== undefined);
  return items.reduce<Value>((level, item) => {
    const inner = memberOf(level, printValue(item));
    if (inner === undefined) throw missingMember(level, item, "The task's output");
    return inner;
  }, outputs);
}

function tasksWithState([state]: Given[], run: Run): Value {
  const wanted = printValue(state).toUpperCase();
  const tasks = entriesOf(asMap(run.read(fromScope("tasks", run) ?? {})));
  return tasks.flatMap(([taskId, task]) => {
    if (memberOf(task, "state") === wanted) return [{ taskId, state: wanted }];
    const byItem = entriesOf(asMap(task)).filter(([, taskRun]) => memberOf(taskRun, "state") === wanted);
    return byItem.map(([value]) => ({ taskId, value, state: wanted }));
  });
}

function loopOutputs([iterations, id]: Given[], run: Run): Value {
  return run
    .read(asList(iterations))
    .map((iteration) => memberOf(memberOf(iteration, "outputs"), printValue(id)) ?? null);
}

export const executionFunctions: Record<string, TemplateFunction> = {
  currentEachOutput: templateFunction(["outputs"], currentEachOutput, { reads: ["parents", "taskrun"] }),
  tasksWithState: templateFunction(["state"], tasksWithState, { reads: ["tasks"] }),
  loopOutputs: templateFunction(["outputs", "name"], loopOutputs),
};
