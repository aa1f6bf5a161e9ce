import type { Clock } from "../model/clock.ts";
import type { TaskRun } from "../model/execution.ts";
import { type FinalState, isFinal } from "../model/states.ts";
import { isTaskRunKey, taskRunKey } from "../store/journal-keys.ts";
import type { Frame } from "./frame.ts";
import type { Journal } from "./journal.ts";

/** An execution's task runs, which live in its journal. */
export class TaskRuns {
  private count = 0;

  constructor(
    private readonly executionId: string,
    private readonly journal: Journal,
    private readonly clock: Clock,
  ) {}

  create(taskId: string, { container, branch, loopValues, isolatedIn }: Frame, path: string): TaskRun {
    return {
      id: `${this.executionId}-${path}`,
      taskId,
      order: this.count++,
      parentId: container?.id,
      loopValues,
      isolatedIn: isolatedIn?.at(-1),
      value: branch?.value,
      iteration: branch?.iteration,
      state: "CREATED",
      startedAt: this.clock.now(),
      attempts: [],
    };
  }

  pathOf({ id }: TaskRun): string {
    return id.slice(this.executionId.length + 1);
  }

  /** In the order in which they started. */
  all(): TaskRun[] {
    return this.entries().map(([, taskRun]) => taskRun);
  }

  /** Gives those of a journal that was just loaded, and numbers new ones after them. */
  restore(): TaskRun[] {
    const restored = this.all();
    this.count = (restored.at(-1)?.order ?? -1) + 1;
    return restored;
  }

  closeOpen(state: FinalState): void {
    for (const [key, taskRun] of this.entries()) this.close(key, taskRun, state);
  }

  /** If a task has ended in the task run at this path, cancels what is open there, and has it run as a new attempt. */
  restart(path: string): boolean {
    const ids = new Set<string | undefined>();
    const branch = this.entries().filter(([key, run]) => {
      const isInside = key === taskRunKey(path) || ids.has(run.parentId);
      if (isInside) ids.add(run.id);
      return isInside;
    });
    const [child] = branch;
    if (!child || !branch.some(([, { state }]) => isFinal(state))) return false;
    for (const [key, taskRun] of branch) this.close(key, taskRun, "CANCELLED");
    const [key, taskRun] = child;
    this.journal.put(key, Object.assign(taskRun, { state: "RESTARTED", endedAt: undefined, retryAt: undefined }));
    return true;
  }

  private close(key: string, taskRun: TaskRun, state: FinalState): void {
    if (isFinal(taskRun.state)) return;
    const closed = { state, endedAt: this.clock.now() };
    const attempt = taskRun.attempts.at(-1);
    if (attempt?.state === "RUNNING") Object.assign(attempt, closed);
    this.journal.put(key, Object.assign(taskRun, closed));
  }

  private entries(): [key: string, taskRun: TaskRun][] {
    return [...this.journal.entries]
      .filter((entry): entry is [string, TaskRun] => isTaskRunKey(entry[0]))
      .sort(([, first], [, second]) => first.order - second.order);
  }
}
