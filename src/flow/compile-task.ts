import type { ControlDefinition } from "../plugin/control.ts";
import type { TaskDefinition } from "../plugin/task.ts";
import type { Task } from "./compiled.ts";
import type { Site } from "./config/site.ts";
import type { containerKeys } from "./keys/task.ts";
import type { Loader } from "./loader.ts";
import { childOf, formatPath, type MapNode, type Node, nearestNode, type Path, textOf } from "./yaml/nodes.ts";

const NO_TASKS: readonly Task[] = [];
const NO_BRANCHES: Task["branches"] = new Map();

export function compileTask(node: MapNode, site: Site, loader: Loader): Task | undefined {
  const { parent } = loader;
  const branches = new Map<string, Task[]>();
  loader.parent = { node, branches };
  const step = loader.compileStep<TaskDefinition | ControlDefinition, typeof containerKeys>("task", node);
  loader.parent = parent;
  if (!step) return undefined;

  const { common } = step;
  // Spelled out, so that every task has the same layout for the runner's sake.
  const task: Task = {
    id: common.id,
    description: common.description,
    line: loader.problems.locate(node.offset).line,
    branches: branches.size > 0 ? branches : NO_BRANCHES,
    dependsOn: parent && dependenciesBeside(parent.node, site.path),
    definition: step.definition,
    config: step.config,
    runIf: common.runIf,
    retry: common.retry,
    timeout: common.timeout,
    disabled: common.disabled,
    allowFailure: common.allowFailure,
    allowWarning: common.allowWarning,
    logLevel: common.logLevel,
    errors: (common.errors as Task[] | undefined) ?? NO_TASKS,
    finally: (common.finally as Task[] | undefined) ?? NO_TASKS,
  };
  if (parent) addToBranch(parent.branches, site.path, task);
  return task;
}

/** A branch is named by the keys that lead to its list. */
function addToBranch(branches: Map<string, Task[]>, path: Path, task: Task): void {
  const index = path.findIndex((step) => typeof step === "number");
  const name = formatPath(index < 0 ? path : path.slice(0, index));
  branches.getOrInsert(name, []).push(task);
}

/** A Dag's entries are `{task, dependsOn}`. */
function dependenciesBeside(parent: Node, path: Path): string[] | undefined {
  if (path.at(-1) !== "task") return undefined;
  const ids = childOf(nearestNode(parent, path.slice(0, -1)), "dependsOn");
  return ids?.kind === "list" ? ids.items.flatMap((id) => textOf(id) ?? []) : [];
}
