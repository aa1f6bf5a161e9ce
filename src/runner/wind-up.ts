import { everyTask } from "../flow/every-task.ts";
import { describeError } from "../model/problem.ts";
import { ContainerContext } from "./contexts.ts";
import type { Execution, Halt } from "./execution.ts";
import { Step } from "./step.ts";

/** Ends what a halt left open: the task runs, and after a stop from outside what their controls had begun. */
export async function windUp(execution: Execution, halt: Halt): Promise<void> {
  execution.liftHalt(halt);
  if (halt.fromInside) return;
  const tasks = new Map(everyTask(execution.flow).map((task) => [task.id, task]));
  for (const taskRun of execution.taskRuns.all()) {
    const task = tasks.get(taskRun.taskId);
    if (taskRun.state !== halt.state || task?.definition.kind !== "control" || !task.definition.onKill) continue;
    const step = new Step(execution, task, { path: "" }, execution.taskRuns.pathOf(taskRun), taskRun);
    try {
      const config = await execution.waits.busy(task.config.render(step.scope));
      await task.definition.onKill(new ContainerContext(step, config, taskRun.startedAt, undefined));
    } catch (error) {
      step.log("WARN", `What this task began may go on. ${describeError(error)}`);
    }
  }
}
