import type { Config, Task } from "../flow/compiled.ts";
import { attemptCount, type Labels } from "../model/execution.ts";
import type { KeyValues } from "../model/key-value.ts";
import type { LogLevel } from "../model/log.ts";
import type { FinalState } from "../model/states.ts";
import type { Vault } from "../model/template.ts";
import type { Data, MaybePromise, Value } from "../model/value.ts";
import type { Branch, ControlContext, SubflowRequest, SubflowResult, Wait } from "../plugin/control.ts";
import type { ChildTask } from "../plugin/fields.ts";
import type { History, Host, TaskFiles } from "../plugin/ports.ts";
import type { StepContext, TaskContext, TaskRunInfo } from "../plugin/task.ts";
import { signalKey } from "../store/journal-keys.ts";
import { keyValues } from "../store/key-values.ts";
import type { Abort } from "./abort.ts";
import { type Deadline, timedOut } from "./deadline.ts";
import { taskFiles } from "./files.ts";
import { type Frame, innerFrame } from "./frame.ts";
import { historyFor } from "./purge.ts";
import type { Step } from "./step.ts";
import { spawnSubflow } from "./subflow.ts";

/** The journal entry of a `once`. */
interface Kept<T> {
  value: T;
}

// Members are getters, so that a task pays only for those it destructures.
abstract class Context implements StepContext<Config> {
  protected readonly attempt: number;

  constructor(
    protected readonly step: Step,
    readonly config: Config,
    protected readonly abort: Abort,
  ) {
    this.attempt = attemptCount(step.taskRun) - 1;
  }

  get host(): Host {
    return this.step.execution.parts.host;
  }

  get info(): TaskRunInfo {
    const { execution, task, taskRun, frame } = this.step;
    return {
      namespace: execution.flow.namespace,
      flowId: execution.flow.id,
      executionId: execution.id,
      taskId: task.id,
      taskRunId: taskRun.id,
      attempt: this.attempt,
      namespaceFolder: execution.flow.namespaceFolder,
      sharedFolder: frame.sharedFolder,
    };
  }

  get files(): TaskFiles {
    return taskFiles(this.step.execution, `tasks/${this.step.path}`, () => this.abort.signal);
  }

  get signal(): AbortSignal {
    return this.abort.signal;
  }

  get log(): (level: LogLevel, message: string) => void {
    return (level, message) => this.step.log(level, message);
  }

  get setLabels(): (labels: Labels) => void {
    return (labels) => this.step.execution.setLabels(labels);
  }

  get once(): <T extends Value>(name: string, compute: () => MaybePromise<T>) => Promise<T> {
    return (name, compute) => this.computeOnce(name, compute);
  }

  /** A journal key that belongs to this attempt. */
  protected keyFor(kind: string, name: string): string {
    return `${kind}:${this.step.path}#${this.attempt}/${name}`;
  }

  protected async computeOnce<T extends Value>(name: string, compute: () => MaybePromise<T>): Promise<T> {
    const { journal, waits } = this.step.execution;
    const key = this.keyFor("once", name);
    const kept = journal.get<Kept<T>>(key);
    if (kept) return kept.value;
    const value = await waits.busy(compute());
    journal.put(key, { value } satisfies Kept<T>);
    journal.require();
    return value;
  }
}

export class LeafContext extends Context implements TaskContext<Config> {
  get onAbort(): (listener: (reason: Error) => void) => void {
    return (listener) => this.abort.listen(listener);
  }

  get queued(): <T>(wait: Promise<T>) => Promise<T> {
    return (wait) => this.step.execution.whileQueued(this.abort, wait);
  }

  get kv(): KeyValues {
    const { execution, taskRun } = this.step;
    return keyValues({
      read: execution.parts.store.read,
      clock: this.host.clock,
      committer: execution.job,
      updatedBy: taskRun.id,
    });
  }

  get history(): History {
    return historyFor(this.step.execution, this.abort.signal);
  }

  // What a task does next may be an outside effect, so it waits for the store. A control's children do that for it.
  protected override async computeOnce<T extends Value>(name: string, compute: () => MaybePromise<T>): Promise<T> {
    const value = await super.computeOnce(name, compute);
    await this.step.execution.journal.beforeEffect();
    return value;
  }
}

export class ContainerContext extends Context implements ControlContext<Config> {
  constructor(
    step: Step,
    config: Config,
    readonly startedAt: number,
    private readonly deadline: Deadline | undefined,
  ) {
    super(step, config, step.execution.abort);
  }

  get vault(): Vault {
    return this.step.execution.secrets.vault;
  }

  get recall(): <T extends Value>(name: string) => T | undefined {
    return <T>(name: string) => this.step.execution.journal.get<Kept<T>>(this.keyFor("once", name))?.value;
  }

  get run(): (tasks: readonly ChildTask[], branch?: Branch) => Promise<FinalState> {
    return (tasks, branch) => this.step.runChildren(tasks as readonly Task[], this.frameOf(branch));
  }

  get outputsIn(): (branch: Branch) => Data {
    return (branch) => this.step.execution.results.view("outputs", this.frameOf(branch).isolatedIn);
  }

  get variables(): Data | undefined {
    return this.step.frame.variables;
  }

  get wait(): (name: string, wait: Wait) => Promise<Value | undefined> {
    return async (name, { until, resumable }) => {
      const { journal } = this.step.execution;
      // A replay goes straight past a wait that is over, whatever came since: a late resume, or an exit.
      const timeUpKey = this.keyFor("time-up", name);
      if (journal.entries.has(timeUpKey)) return undefined;
      const value = await (resumable ? this.waitForResume(until) : this.waitFor(undefined, until));
      if (value === undefined) journal.put(timeUpKey, true);
      journal.require();
      return value;
    };
  }

  get spawn(): (name: string, request: () => MaybePromise<SubflowRequest>) => Promise<SubflowResult> {
    return (name, request) =>
      spawnSubflow(this.step.execution, this.keyFor("subflow", name), request, (key) => this.waitFor(key));
  }

  get stored(): () => Promise<unknown> {
    const { journal, waits } = this.step.execution;
    return async () => waits.busy(journal.beforeEffect());
  }

  get restartChild(): (task: ChildTask) => boolean {
    return ({ id }) => this.step.execution.taskRuns.restart(id + this.frameOf(undefined).path);
  }

  get setOutputs(): (outputs: Data) => void {
    return (outputs) => this.step.publish(outputs);
  }

  get exit(): (state: FinalState) => void {
    return (state) =>
      this.step.execution.exit({ state, reason: `The task "${this.step.task.id}" ended the execution.` });
  }

  private frameOf(branch: Branch | undefined): Frame {
    const { task, taskRun, frame } = this.step;
    // A control that is retried itself runs its children afresh.
    const outer = this.attempt > 0 ? { ...frame, path: `${frame.path}.r${this.attempt}` } : frame;
    return innerFrame(outer, { container: taskRun, retry: task.retry ?? frame.retry, deadline: this.deadline }, branch);
  }

  private async waitForResume(until: number | undefined): Promise<Value | undefined> {
    this.step.show("PAUSED");
    const value = await this.waitFor(signalKey(this.step.taskRun.id), until, "PAUSED");
    this.step.show("RUNNING");
    return value;
  }

  /** Gives the signal under `key` if it arrives by `until`, and throws if the deadline comes first. */
  private async waitFor(key: string | undefined, until = Infinity, shows?: "PAUSED"): Promise<Value | undefined> {
    const { execution } = this.step;
    const { deadline } = this;
    const arrived = (): boolean => key !== undefined && execution.journal.entries.has(key);
    const end = Math.min(until, deadline?.time ?? Infinity);
    if (!arrived()) await execution.wait({ key, shows, until: end === Infinity ? undefined : end }, this.step.frame);
    if (arrived()) return execution.journal.get<Value>(key ?? "");
    if (deadline && deadline.time < until) throw timedOut(deadline);
    return undefined;
  }
}
