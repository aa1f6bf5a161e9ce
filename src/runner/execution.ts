import type { Flow, Trigger } from "../flow/compiled.ts";
import { type Ending, type ExecutionFacts, ownersOf, storedTriggerVariables } from "../flow/new-execution.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import type { Labels, Particulars, Stop, TaskRun } from "../model/execution.ts";
import { parseJson } from "../model/json.ts";
import type { LogLevel, LogLine } from "../model/log.ts";
import { maskValue } from "../model/masking.ts";
import type { State } from "../model/states.ts";
import type { ScopeFunctions } from "../model/template.ts";
import type { Data } from "../model/value.ts";
import { EXIT_KEY, STOP_KEY } from "../store/journal-keys.ts";
import type { ExecutionStart } from "../store/rules/claim.ts";
import type { Change } from "../store/rules/index.ts";
import type { JournalRow } from "../store/schema.ts";
import { Abort } from "./abort.ts";
import type { Frame } from "./frame.ts";
import { Journal, type JournalOwner } from "./journal.ts";
import { followManualPause } from "./manual-pause.ts";
import type { RunnerParts } from "./parts.ts";
import { Results } from "./results.ts";
import { Secrets } from "./secrets.ts";
import { TaskRuns } from "./task-runs.ts";
import { templateFunctions } from "./template-functions.ts";
import { Halted, HandedOver, type WaitFor, Waits } from "./waits.ts";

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
export class Execution implements ExecutionFacts, JournalOwner {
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
  private variables: Data | undefined;
  private madeSecrets: Secrets | undefined;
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
    this.journal = new Journal(job, this);
    this.taskRuns = new TaskRuns(job.id, this.journal, parts.host.clock);
    if (start.entries.length > 0) this.restore(start.entries);
    else this.announce("RUNNING");
  }

  get taskOutputs(): Data {
    return maskValue(this.results.view("outputs", undefined), { mask: (text) => this.secrets.maskOwn(text) });
  }

  get triggerVariables(): Data | undefined {
    const { eventData } = this.start;
    this.variables ??= eventData ? storedTriggerVariables(this.trigger, eventData) : this.particulars.trigger;
    return this.variables;
  }

  /** As templates see them, with the SECRET ones decrypted. */
  get inputs(): Data | undefined {
    return this.flow.secrets.inputs.length > 0 ? this.secrets.inputs : this.particulars.inputs;
  }

  get secrets(): Secrets {
    this.madeSecrets ??= new Secrets(this);
    return this.madeSecrets;
  }

  get functions(): ScopeFunctions {
    this.scopeFunctions ??= templateFunctions(this);
    return this.scopeFunctions;
  }

  get shownState(): State {
    return this.waits.shownState;
  }

  /** This node must drop the execution as it stands. Another claim will go on with it. */
  get abandoned(): boolean {
    return this.job.interruption === "abort" || this.job.interruption === "lost";
  }

  now(): number {
    return this.parts.host.clock.now();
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
    return this.mayHoldSecrets ? this.secrets.mask(text) : text;
  }

  toStored(key: string, entry: unknown): unknown {
    return this.mayHoldSecrets ? this.secrets.seal(key, entry) : entry;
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

  /** Has what is new stored soon, even if nothing else happens. */
  saveSoon(): void {
    this.listener.unsaved();
  }

  announce(state: State): void {
    const change = this.parts.triggers.entering(this, state);
    if (change) this.journal.attach(change);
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

  private get mayHoldSecrets(): boolean {
    return (
      this.madeSecrets !== undefined || this.flow.secrets.inputs.length > 0 || this.parts.surroundings.hasSecrets()
    );
  }

  private abortTasks(reason: Error): void {
    this.abort.abort(reason);
    for (const abort of this.runningTasks) abort.abort(reason);
  }

  private restore(rows: JournalRow[]): void {
    this.journal.load(rows);
    this.secrets.restore();
    for (const taskRun of this.taskRuns.restore()) this.results.record(taskRun);
    this.halt = this.journal.get<Halt>(STOP_KEY) ?? this.journal.get<Halt>(EXIT_KEY);
    followManualPause(this);
  }
}
