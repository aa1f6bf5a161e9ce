import { TriplineError } from "../model/problem.ts";
import type { Step } from "./step.ts";

export interface Deadline {
  time: number;
  /** The `timeout` that set it, and its task. */
  timeout: number;
  taskId: string;
}

/** The earlier of a task's own `timeout` and those of the controls around it. */
export async function deadlineOf(step: Step, startedAt: number): Promise<Deadline | undefined> {
  const { execution, task, frame, scope } = step;
  const inherited = frame.deadline;
  const timeout = await execution.waits.busy(task.timeout?.render(scope));
  if (timeout === undefined || (inherited && inherited.time <= startedAt + timeout)) return inherited;
  return { time: startedAt + timeout, timeout, taskId: task.id };
}

export function timedOut({ timeout, taskId }: Deadline): TriplineError {
  return new TriplineError("task.timeout", { problem: `The timeout of "${taskId}", ${timeout / 1000} s, has passed.` });
}
