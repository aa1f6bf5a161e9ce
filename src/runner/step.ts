import { setImmediate as nextTurn } from "node:timers/promises";
import type { Task } from "../flow/compiled.ts";
import { type Attempt, addAttempt, attemptCount, type TaskRun } from "../model/execution.ts";
import { toJson } from "../model/json.ts";
import { isAtLeast, type LogLevel } from "../model/log.ts";
import { describeError } from "../model/problem.ts";
import { type FinalState, isFinal, type State, succeeded, worst } from "../model/states.ts";
import type { Scope } from "../model/template.ts";
import type { Data } from "../model/value.ts";
import type { ControlDefinition, ControlResult } from "../plugin/control.ts";
import type { TaskDefinition } from "../plugin/task.ts";
import { TaskError } from "../plugin/task-error.ts";
import { taskRunKey } from "../store/journal-keys.ts";
import { Abort } from "./abort.ts";
import { ContainerContext, LeafContext } from "./contexts.ts";
import { deadlineOf, timedOut } from "./deadline.ts";
import type { Execution } from "./execution.ts";
import type { Frame } from "./frame.ts";
import { planRetry } from "./retry.ts";
import { ExecutionScope } from "./scope.ts";
import { handOverIfOurs } from "./setback.ts";
import { Halted } from "./waits.ts";

const REASON_PAST_LIMIT = 1000;

/** Runs tasks in order until one fails, and gives the worst state. Those that have ended answer from the journal. */
export async function runTasks(execution: Execution, tasks: readonly Task[], frame: Frame): Promise<FinalState> {
  let state: FinalState = "SUCCESS";
  let isReplay = true;
  for (const task of tasks) {
    const breath = execution.waits.breathe();
    if (breath) await breath;
    if (task.disabled) continue;
    const path = task.id + frame.path;
    const begun = execution.journal.get<TaskRun>(taskRunKey(path));
    if (begun && isFinal(begun.state)) {
      state = worst(state, begun.state);
    } else {
      isReplay = false;
      // After an exit, a replay goes back into the containers that it was leaving, for their `finally`.
      if (execution.haltIn(frame) && !(begun && execution.halt?.fromInside)) break;
      const taskRun = begun ?? execution.taskRuns.create(task.id, frame, path);
      state = worst(state, await new Step(execution, task, frame, path, taskRun).perform());
    }
    if (!succeeded(state)) break;
  }
  // A loop's early rounds must end as they did before the halt, or it would never reach the one that was under way.
  return isReplay ? state : worst(state, execution.haltIn(frame)?.state ?? state);
}

/** Runs the `errors` and `finally` of a flow or a container whose own tasks ended in `state`. */
export async function runHandlers(
  execution: Execution,
  state: FinalState,
  owner: Pick<Task, "errors" | "finally">,
  frame: Frame,
): Promise<FinalState> {
  if (state === "FAILED" && owner.errors.length > 0) await runTasks(execution, owner.errors, frame);
  if (owner.finally.length === 0) return state;
  return worst(state, await runTasks(execution, owner.finally, { ...frame, cleansUp: true }));
}

/** One task run, with all that every task has: `runIf`, attempts, `timeout`, `allowFailure` and the log. */
export class Step {
  readonly scope: Scope;
  private readonly key: string;
  private loggedBytes = 0;

  constructor(
    readonly execution: Execution,
    readonly task: Task,
    readonly frame: Frame,
    readonly path: string,
    readonly taskRun: TaskRun,
  ) {
    this.scope = new ExecutionScope(execution, this);
    this.key = taskRunKey(path);
  }

  async perform(): Promise<FinalState> {
    const skipped = this.task.runIf && this.taskRun.attempts.length === 0 ? await this.checkRunIf() : undefined;
    return this.end(skipped ?? (await this.attemptUntilSettled()));
  }

  runChildren(tasks: readonly Task[], frame: Frame): Promise<FinalState> {
    return runTasks(this.execution, tasks, frame);
  }

  log(level: LogLevel, text: string): void {
    const { logLevel } = this.task;
    const limit = this.execution.parts.host.settings.maxLogSize;
    if (this.loggedBytes > limit || (logLevel && !isAtLeast(level, logLevel))) return;
    this.loggedBytes += Buffer.byteLength(text) + 1;
    if (this.loggedBytes <= limit) this.writeLog(level, text);
    else this.writeLog("WARN", `This task's log stops here, at its limit of ${limit} bytes (--max-log-size).`);
  }

  /** Why the task failed is told even when its log is full, though then only the start of it. */
  private logFailure(reason: string): void {
    this.log("ERROR", reason);
    const isFull = this.loggedBytes > this.execution.parts.host.settings.maxLogSize;
    if (isFull) this.writeLog("ERROR", reason.slice(0, REASON_PAST_LIMIT));
  }

  private writeLog(level: LogLevel, text: string): void {
    const { task, taskRun } = this;
    const attempt = Math.max(0, attemptCount(taskRun) - 1);
    this.execution.log(level, text, { taskId: task.id, taskRunId: taskRun.id, attempt });
  }

  show(state: State): void {
    this.taskRun.state = state;
    this.execution.journal.put(this.key, this.taskRun);
  }

  publish(outputs: Data): void {
    const { id, definition } = this.task;
    const suffixes = definition.kind === "control" ? definition.outputSuffixes : undefined;
    if (suffixes) this.taskRun.outputAliases = suffixes.map((suffix) => id + suffix);
    this.taskRun.outputs = outputs;
    this.execution.results.record(this.taskRun);
  }

  private async checkRunIf(): Promise<FinalState | undefined> {
    try {
      return (await this.execution.waits.busy(this.task.runIf?.render(this.scope))) ? undefined : "SKIPPED";
    } catch (error) {
      await handOverIfOurs(this.execution, error);
      this.log("ERROR", describeError(error));
      return "FAILED";
    }
  }

  private async attemptUntilSettled(): Promise<FinalState> {
    const { execution, taskRun } = this;
    const { definition } = this.task;
    const isContainer = definition.kind === "control" && definition.container;
    const policy = isContainer ? undefined : (this.task.retry ?? this.frame.retry);
    for (;;) {
      if (taskRun.retryAt !== undefined) await this.awaitRetry(taskRun.retryAt);
      while (execution.paused) await execution.paused;
      const halt = execution.haltIn(this.frame);
      const windsUp = isContainer && halt?.fromInside && taskRun.attempts.at(-1)?.state === "RUNNING";
      if (halt && !windsUp) return halt.state;

      const state = await this.attempt();
      if (state === "SUCCESS" && policy?.warningOnRetry && taskRun.attempts.length > 1) return "WARNING";
      if (state !== "FAILED" || !policy || execution.haltIn(this.frame) || !planRetry(this, policy)) return state;
    }
  }

  private async awaitRetry(until: number): Promise<void> {
    await this.execution.wait({ until, shows: "RETRYING" }, this.frame).catch((error: unknown) => {
      if (!(error instanceof Halted)) throw error;
    });
    this.taskRun.retryAt = undefined;
    // With no delay, a task that fails at once would keep the event loop to itself.
    await this.execution.waits.busy(nextTurn());
  }

  private async attempt(): Promise<FinalState> {
    const { execution, taskRun } = this;
    const { definition } = this.task;
    if (definition.kind === "task" && !definition.pure) {
      const saving = execution.journal.beforeEffect();
      if (saving) await execution.waits.busy(saving);
    }
    if (execution.job.interruption) await execution.waits.handOver();

    // An attempt that a crash or a wait cut short goes on. It is not counted twice.
    let attempt = taskRun.attempts.at(-1);
    if (attempt?.state !== "RUNNING") {
      attempt = { startedAt: execution.now(), state: "RUNNING" };
      addAttempt(taskRun, attempt);
    }
    this.show("RUNNING");

    let result: ControlResult;
    try {
      result = await (definition.kind === "task" ? this.runLeaf(definition) : this.runControl(definition, attempt));
    } catch (error) {
      await handOverIfOurs(execution, error);
      result = this.failure(error, attempt);
    }
    if (definition.kind === "task") taskRun.outputs = result.outputs;
    attempt.state = definition.kind === "task" ? result.state : await this.afterControl(result, attempt);
    attempt.endedAt = execution.now();
    return attempt.state;
  }

  private failure(error: unknown, attempt: Attempt): ControlResult {
    const { execution } = this;
    const stoppedAs = error instanceof Halted ? execution.halt?.state : undefined;
    if (stoppedAs) return { state: stoppedAs };
    attempt.error = execution.mask(describeError(error));
    this.logFailure(attempt.error);
    return { state: "FAILED", outputs: error instanceof TaskError ? error.outputs : undefined };
  }

  private async runLeaf(definition: TaskDefinition): Promise<ControlResult> {
    const { execution, task } = this;
    const abort = new Abort();
    let cancelTimeout: (() => void) | undefined;
    execution.enterTask(abort);
    try {
      const deadline = task.timeout ? await deadlineOf(this, execution.now()) : this.frame.deadline;
      if (deadline && deadline.time <= execution.now()) throw timedOut(deadline);
      if (deadline) cancelTimeout = execution.parts.host.clock.at(deadline.time, () => abort.abort(timedOut(deadline)));

      const rendering = task.config.render(this.scope);
      const config = rendering instanceof Promise ? await rendering : rendering;
      if (abort.reason) throw abort.reason;
      const running = definition.run(new LeafContext(this, config, abort));
      return { state: "SUCCESS", outputs: running instanceof Promise ? await abort.guard(running) : running };
    } catch (error) {
      // The task's own error is then only an echo of the abort.
      throw abort.reason ?? error;
    } finally {
      cancelTimeout?.();
      execution.exitTask(abort);
    }
  }

  private async runControl(definition: ControlDefinition, { startedAt, reached }: Attempt): Promise<ControlResult> {
    if (reached) return { state: reached };
    const deadline = await deadlineOf(this, startedAt);
    const config = await this.execution.waits.busy(this.task.config.render(this.scope));
    return definition.run(new ContainerContext(this, config, startedAt, deadline));
  }

  private afterControl({ state, outputs }: ControlResult, attempt: Attempt): Promise<FinalState> {
    const { execution, task, frame, taskRun } = this;
    if (outputs) this.publish(outputs);
    if (task.errors.length + task.finally.length > 0) {
      attempt.reached = state;
      this.show("RUNNING");
      execution.journal.require();
    }
    return runHandlers(execution, state, task, { ...frame, outer: frame, container: taskRun, branch: undefined });
  }

  private end(reached: FinalState): FinalState {
    const { execution, task, taskRun } = this;
    const { journal } = execution;
    const mayFail = task.allowFailure || (task.definition.kind === "control" && task.definition.allowsFailure);
    let state = reached === "FAILED" && mayFail && !execution.halt ? "WARNING" : reached;
    if (state === "WARNING" && task.allowWarning) state = "SUCCESS";
    taskRun.state = state;
    taskRun.endedAt = execution.now();

    const json = toJson(taskRun);
    const limit = execution.parts.host.settings.maxValueSize;
    if (json.length * 3 > limit && Buffer.byteLength(json) > limit && taskRun.outputs) {
      this.logFailure(
        `The task's outputs are over the limit of ${limit} bytes (--max-value-size). Pass large data as files.`,
      );
      taskRun.outputs = undefined;
      return this.end("FAILED");
    }
    journal.put(this.key, taskRun, json);
    journal.noteAdvance();
    if (!this.isRecomputable(reached)) journal.require();
    execution.results.record(taskRun);
    return state;
  }

  private isRecomputable(reached: FinalState): boolean {
    const { definition, config, runIf } = this.task;
    if (runIf?.repeatable === false) return false;
    return reached === "SKIPPED" || (definition.kind === "task" && definition.pure === true && config.repeatable);
  }
}
