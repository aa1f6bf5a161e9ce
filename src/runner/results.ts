import type { TaskRun } from "../model/execution.ts";
import type { Data } from "../model/value.ts";

/** What templates read as `outputs` and `tasks`: by task id, then by the item of each loop around the task. */
export class Results {
  readonly outputs: Data = {};
  readonly states: Data = {};

  record(taskRun: TaskRun): void {
    if (taskRun.outputs) place(this.outputs, taskRun, taskRun.outputs);
    place(this.states, taskRun, { state: taskRun.state });
  }
}

function place(root: Data, { taskId, loopValues }: TaskRun, value: Data): void {
  let level = root;
  let key = taskId;
  for (const item of loopValues ?? []) {
    // Items are event data, and may be called `__proto__`.
    if (!Object.hasOwn(level, key)) level[key] = Object.create(null);
    level = level[key] as Data;
    key = item;
  }
  level[key] = value;
}
