import { setImmediate as nextTurn } from "node:timers/promises";
import type { Flow, Task, Trigger } from "../flow/compiled.ts";
import { openSecrets } from "../flow/inputs/secrets.ts";
import { type Ending, type ExecutionFacts, ownersOf, triggerVariables } from "../flow/new-execution.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import type { Labels, Particulars, Stop, TaskRun } from "../model/execution.ts";
import { parseJson } from "../model/json.ts";
import type { LogLevel, LogLine } from "../model/log.ts";
import { createMasker } from "../model/masking.ts";
import { type FinalState, isFinal, type State, succeeded, worst } from "../model/states.ts";
import type { ScopeFunctions } from "../model/template.ts";
import type { Data, MaybePromise } from "../model/value.ts";
import { EXIT_KEY, STOP_KEY, taskRunKey } from "../store/journal-keys.ts";
import { wholeLog } from "../store/queries/executions.ts";
import type { ExecutionStart } from "../store/rules/claim.ts";
import type { Change } from "../store/rules/index.ts";
import type { JournalRow } from "../store/schema.ts";
import { Abort } from "./abort.ts";
import { readForTemplate, sizeForTemplate, uriForTemplate } from "./files.ts";
import type { Frame } from "./frame.ts";
import { Journal } from "./journal.ts";
import { followManualPause } from "./manual-pause.ts";
import type { RunnerParts } from "./parts.ts";
import { Results } from "./results.ts";
import { Step } from "./step.ts";
import { TaskRuns } from "./task-runs.ts";
import { Halted, HandedOver, type WaitFor, Waits } from "./waits.ts";

const STEPS_BETWEEN_BREATHS = 200;

export interface Halt extends Stop {
  /** Set when a new execution is to take this one's place. */
  retryAt?: number;
  fromInside?: boolean;
}

export interface ExecutionListener {
  unsaved(): void;
  /** All its branches are waiting. */
  idle(dueAt: number | null): void;
}

/** One execution while it is in memory: the state that its task runs share. */
export class Execution implements ExecutionFacts {
  readonly id: string;
  readonly trigger: Trigger | undefined;
  readonly eventId: string | undefined;
  readonly createdAt: number;
  readonly particulars: Particulars;
  readonly journal: Journal;
  readonly taskRuns: TaskRuns;
  readonly waits: Waits;
  readonly results = new Results();
  /** Stored with the end, and only with it. */
  readonly lastChanges: Change[] = [];
  /** While this is set no task starts. */
  halt: Halt | undefined;
  /** Set while someone has paused it. */
  paused: Promise<void> | undefined;
  /** Set once the final state is known, for `afterExecution`. */
  verdict: Ending | undefined;
  /** Aborts what the execution does outside any task. */
  abort = new Abort();
  private readonly runningTasks = new Set<Abort>();
  private queuedTasks: Set<Abort> | undefined;
  private granted: Set<string> | undefined;
  private stepCount = 0;
  private breath: MaybePromise<void> | undefined;
  private variables: Data | undefined;
  private openInputs: Data | undefined;
  /** For secrets that only this execution has, which would pile up in the service's masker. */
  private masker: ReturnType<typeof createMasker> | undefined;
  private scopeFunctions: ScopeFunctions | undefined;

  constructor(
    readonly parts: RunnerParts,
    readonly job: RunningJob,
    readonly flow: Flow,
    private readonly start: ExecutionStart,
    private readonly listener: ExecutionListener,
  ) {
    this.id = job.id;
    this.trigger = flow.triggers.find(({ id }) => id === start.triggerId);
    this.eventId = start.eventId ?? undefined;
    this.createdAt = start.createdAt;
    this.particulars = start.particulars ? (parseJson(start.particulars) as Particulars) : {};
    this.waits = new Waits(parts.host.clock, () => this.journal.entries.size, listener.idle);
    this.journal = new Journal(
      job,
      () => this.waits.shownState,
      listener.unsaved,
      (state) => this.announce(state),
    );
    this.taskRuns = new TaskRuns(job.id, this.journal, parts.host.clock);
    if (start.entries.length > 0) this.restore(start.entries);
    else this.announce("RUNNING");
  }

  get taskOutputs(): Data {
    return this.results.view("outputs", undefined);
  }

  get triggerVariables(): Data | undefined {
    const { eventData } = this.start;
    this.variables ??= eventData
      ? triggerVariables(this.trigger, parseJson(eventData) as Data)
      : this.particulars.trigger;
    return this.variables;
  }

  /** As templates see them, with the SECRET ones decrypted. */
  get inputs(): Data | undefined {
    const { inputs } = this.particulars;
    const secrets = this.flow.secrets.inputs;
    if (!inputs || secrets.length === 0) return inputs;
    this.openInputs ??= openSecrets(inputs, secrets, this.functions);
    return this.openInputs;
  }

  get functions(): ScopeFunctions {
    this.scopeFunctions ??= {
      ...this.parts.surroundings.functions(this.flow),
      readFile: (path) => readForTemplate(this, path),
      fileSize: (path) => sizeForTemplate(this, path),
      fileUri: (path) => uriForTemplate(this, path),
      errorLogs: () => this.errorLogs(),
      hide: (secret) => this.hide(secret),
    };
    return this.scopeFunctions;
  }

  /** This node must drop the execution as it stands. Another claim will go on with it. */
  get abandoned(): boolean {
    return this.job.interruption === "abort" || this.job.interruption === "lost";
  }

  now(): number {
    return this.parts.host.clock.now();
  }

  async runTasks(tasks: readonly Task[], frame: Frame): Promise<FinalState> {
    let state: FinalState = "SUCCESS";
    for (const task of tasks) {
      if (++this.stepCount % STEPS_BETWEEN_BREATHS === 0) this.breathe();
      if (this.breath) await this.breath;
      if (task.disabled) continue;
      const path = task.id + frame.path;
      const begun = this.journal.get<TaskRun>(taskRunKey(path));
      // After an exit, a replay goes back into the containers that it was leaving, for their `finally`.
      if (this.haltIn(frame) && !(begun && this.halt?.fromInside)) break;
      const taskRun = begun ?? this.taskRuns.create(task.id, frame, path);
      state = worst(
        state,
        isFinal(taskRun.state) ? taskRun.state : await new Step(this, task, frame, path, taskRun).perform(),
      );
      if (!succeeded(state)) break;
    }
    return worst(state, this.haltIn(frame)?.state ?? state);
  }

  /** Runs the `errors` and `finally` of a flow or a container whose own tasks ended in `state`. */
  async runHandlers(state: FinalState, owner: Pick<Task, "errors" | "finally">, frame: Frame): Promise<FinalState> {
    if (state === "FAILED" && owner.errors.length > 0) await this.runTasks(owner.errors, frame);
    return owner.finally.length > 0
      ? worst(state, await this.runTasks(owner.finally, { ...frame, cleansUp: true }))
      : state;
  }

  /** The halt, unless it lets the tasks of this frame run. */
  haltIn(frame: Frame): Halt | undefined {
    return frame.cleansUp && this.halt?.fromInside ? undefined : this.halt;
  }

  async wait(waitFor: WaitFor, frame: Frame): Promise<void> {
    if (this.haltIn(frame)) throw new Halted();
    if (waitFor.until !== undefined && waitFor.until <= this.now()) return;
    await this.waits.wait({ ...waitFor, cleansUp: frame.cleansUp });
  }

  enterTask(abort: Abort): void {
    this.waits.enter();
    this.runningTasks.add(abort);
    if (this.abort.reason) abort.abort(this.abort.reason);
  }

  async whileQueued<T>(abort: Abort, wait: Promise<T>): Promise<T> {
    this.queuedTasks ??= new Set();
    this.queuedTasks.add(abort);
    try {
      return await wait;
    } finally {
      this.queuedTasks.delete(abort);
    }
  }

  exitTask(abort: Abort): void {
    this.runningTasks.delete(abort);
    this.waits.exit();
  }

  log(level: LogLevel, text: string, source?: Pick<LogLine, "taskId" | "taskRunId" | "attempt">): void {
    const line = { time: this.now(), level, message: this.mask(text), ...source };
    this.journal.log(line);
    this.parts.onLog?.(line, this);
  }

  mask(text: string): string {
    try {
      // Opening them hides them. After a resume they can turn up in an output before any template reads them.
      void this.inputs;
    } catch {
      // The task that reads them says why they cannot be opened.
    }
    return this.parts.surroundings.mask(this.masker ? this.masker.mask(text) : text);
  }

  private hide(secret: string): void {
    this.masker ??= createMasker();
    this.masker.remember(secret);
  }

  setLabels(labels: Labels): void {
    this.particulars.labels = { ...this.particulars.labels, ...labels };
    this.journal.putParticulars(this.particulars);
  }

  /** Lets the execution read files that another has handed to it. */
  grant(files: string[]): void {
    if (files.length === 0) return;
    this.particulars.grantedFiles ??= [];
    const granted = this.granted ?? new Set(this.particulars.grantedFiles);
    this.granted = granted;
    for (const file of files) {
      if (granted.has(file)) continue;
      granted.add(file);
      this.particulars.grantedFiles.push(file);
    }
    this.journal.putParticulars(this.particulars, ownersOf(files));
  }

  /** Ends the execution from inside. Tasks that are running may finish. */
  exit(halt: Halt): void {
    if (this.halt) return;
    this.halt = { ...halt, fromInside: true };
    this.journal.put(EXIT_KEY, this.halt);
    this.journal.require();
    this.waits.haltAll({ sparingCleanUp: true });
  }

  /** Takes in signals that were sent from outside. */
  receive(rows: JournalRow[]): void {
    this.journal.load(rows);
    for (const { key } of rows) {
      if (key !== STOP_KEY) {
        this.waits.arrived(key);
        continue;
      }
      this.halt = this.journal.get<Stop>(STOP_KEY);
      this.waits.haltAll();
      this.abortTasks(new Halted());
    }
    followManualPause(this);
  }

  /** Has the state that it shows stored soon, even if nothing else happens. */
  stateChanged(): void {
    this.listener.unsaved();
  }

  interrupted(): void {
    this.waits.hurry();
    for (const abort of this.queuedTasks ?? []) abort.abort(new HandedOver());
    if (this.abandoned) this.abortTasks(new HandedOver());
  }

  /** Ends the task runs that a halt left open, and lets tasks start again for what must follow it. */
  liftHalt({ state }: Halt): void {
    this.taskRuns.closeOpen(state);
    this.halt = undefined;
    if (!this.abandoned) this.abort = new Abort();
  }

  allTaskRuns(): TaskRun[] {
    return this.taskRuns.all();
  }

  private announce(state: State): void {
    const change = this.parts.triggers.entering(this, state);
    if (change) this.journal.attach(change);
  }

  // Tasks that wait for nothing would otherwise keep the event loop to themselves for as long as a loop lasts.
  private breathe(): void {
    this.breath ??= this.waits.busy(
      nextTurn().then(() => {
        this.breath = undefined;
      }),
    );
  }

  private abortTasks(reason: Error): void {
    this.abort.abort(reason);
    for (const abort of this.runningTasks) abort.abort(reason);
  }

  private restore(rows: JournalRow[]): void {
    this.journal.load(rows);
    for (const taskRun of this.taskRuns.restore()) this.results.record(taskRun);
    this.halt = this.journal.get<Halt>(STOP_KEY) ?? this.journal.get<Halt>(EXIT_KEY);
    followManualPause(this);
  }

  private async errorLogs(): Promise<LogLine[]> {
    await this.journal.save();
    const lines: LogLine[] = [];
    for await (const line of wholeLog(this.parts.store.read, this.id)) if (line.level === "ERROR") lines.push(line);
    return lines;
  }
}
