import type { Flow, Task } from "./compiled.ts";

/** All of a flow's tasks at any depth, each before those inside it. */
export function everyTask(flow: Flow): Task[] {
  const withInner = (task: Task): Task[] => [task, ...[...task.branches.values()].flat().flatMap(withInner)];
  return [...flow.tasks, ...flow.errors, ...flow.finally, ...flow.afterExecution].flatMap(withInner);
}
