import type { TaskRun } from "../model/execution.ts";
import type { Data } from "../model/value.ts";

type Trees = Record<"outputs" | "states", Data>;

/** What templates read as `outputs` and `tasks`: by task id, then by the item of each loop around the task. */
export class Results {
  private readonly shared: Trees = { outputs: {}, states: {} };
  private isolated: Map<string, Trees> | undefined;

  record(taskRun: TaskRun): void {
    const { outputs, states } = taskRun.isolatedIn === undefined ? this.shared : this.treesOf(taskRun.isolatedIn);
    const { taskId, outputAliases, loopValues } = taskRun;
    place(states, taskId, loopValues, { state: taskRun.state });
    if (!taskRun.outputs) return;
    place(outputs, taskId, loopValues, taskRun.outputs);
    if (outputAliases) for (const alias of outputAliases) place(outputs, alias, loopValues, taskRun.outputs);
  }

  /** As seen from inside these isolated branches. */
  view(tree: keyof Trees, isolatedIn: string[] | undefined): Data {
    if (!isolatedIn) return this.shared[tree];
    return Object.assign({}, this.shared[tree], ...isolatedIn.map((branch) => this.treesOf(branch)[tree]));
  }

  private treesOf(branch: string): Trees {
    this.isolated ??= new Map();
    return this.isolated.getOrInsert(branch, { outputs: {}, states: {} });
  }
}

function place(root: Data, taskId: string, loopValues: string[] | undefined, value: Data): void {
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
