import type { Ending } from "../flow/new-execution.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import type { Particulars } from "../model/execution.ts";
import { parseJson, toJson } from "../model/json.ts";
import type { LogLine } from "../model/log.ts";
import type { State } from "../model/states.ts";
import type { Value } from "../model/value.ts";
import { CHUNKS_PER_CLAIM } from "../store/journal-keys.ts";
import { LogChunks } from "../store/log-chunks.ts";
import type { Change } from "../store/rules/index.ts";
import type { Finish, Progress } from "../store/rules/progress.ts";
import type { JournalRow } from "../store/schema.ts";

/** What a journal needs of its execution. */
export interface JournalOwner {
  readonly shownState: State;
  saveSoon(): void;
  /** Called just before a waiting state is stored. */
  announce(state: State): void;
  /** The entry itself, or what must be stored in its place. */
  toStored(key: string, entry: unknown): unknown;
}

/** An execution's memory. It gathers what is new, and stores it when that matters or along with something else. */
export class Journal {
  readonly entries = new Map<string, unknown>();
  /** Keys to store, with their JSON if it is known to be final. */
  private readonly unsaved = new Map<string, string | undefined>();
  private lines: LogChunks | undefined;
  private companions: Change[] = [];
  private pins: string[] | undefined;
  private particulars: Particulars | undefined;
  private storedState: State = "RUNNING";
  private advanced = false;
  private chunks = 0;
  /** Counts what must be stored before the next outside effect, and how much of that has been. */
  private required = 0;
  private stored = 0;
  private writing: Promise<unknown> | undefined;

  constructor(
    private readonly job: RunningJob,
    private readonly owner: JournalOwner,
  ) {}

  get<Entry>(key: string): Entry | undefined {
    return this.entries.get(key) as Entry | undefined;
  }

  load(rows: JournalRow[]): void {
    for (const { key, value } of rows) this.entries.set(key, parseJson(value));
  }

  /** The entry may go on changing: it is stored as it is when its turn comes, unless its `json` is given. */
  put(key: string, entry: unknown, json?: string): void {
    this.entries.set(key, entry);
    this.unsaved.set(key, json);
    this.owner.saveSoon();
  }

  /** What has been put so far could not be recomputed, so no outside effect may follow until it is stored. */
  require(): void {
    this.required++;
  }

  noteAdvance(): void {
    this.advanced = true;
  }

  log(line: LogLine): void {
    this.lines ??= new LogChunks();
    this.lines.add(line);
    this.owner.saveSoon();
  }

  /** Stores a change in the same transaction as the entries put so far. */
  attach(change: Change): void {
    this.companions.push(change);
    this.owner.saveSoon();
  }

  putParticulars(particulars: Particulars, pins?: string[]): void {
    this.particulars = particulars;
    if (pins) this.pins = [...(this.pins ?? []), ...pins];
    this.owner.saveSoon();
  }

  beforeEffect(): Promise<unknown> | undefined {
    return this.stored < this.required ? this.save() : undefined;
  }

  save(): Promise<unknown> {
    return this.inTurn(async () => {
      const { required } = this;
      if (this.hasUnsaved()) await this.job.commit(this.takeProgress(), this.takeCompanions());
      this.stored = required;
    });
  }

  /** Stores everything and gives the job back. */
  park(dueAt: number | null): Promise<unknown> {
    return this.inTurn(() => this.job.sleep(dueAt, { alongside: [this.takeProgress(), ...this.takeCompanions()] }));
  }

  finish({ state, outputs }: Ending, endedAt: number, lastChanges: Change[]): Promise<unknown> {
    return this.inTurn(() => {
      const { id, flow } = this.job;
      const entries = this.takeEntries().map(({ key, value }) => `${JSON.stringify(key)}:${value}`);
      const lastEntries = `{${entries.join(",")}}`;
      const finish: Finish = {
        kind: "finish",
        flow,
        id,
        state,
        endedAt,
        outputs: outputs ? toJson(outputs) : null,
        lastEntries,
      };
      this.takeRecord(finish);
      const alongside = [...this.takeCompanions(), ...lastChanges];
      return this.job.commit(finish, alongside.length > 0 ? alongside : undefined);
    });
  }

  // One commit at a time keeps them in order, and once one has failed so do all that follow.
  private inTurn(write: () => Promise<unknown>): Promise<unknown> {
    this.writing = this.writing ? this.writing.then(write) : write();
    return this.writing;
  }

  private hasUnsaved(): boolean {
    const pending = this.unsaved.size + this.companions.length + (this.lines ? 1 : 0);
    return pending > 0 || this.particulars !== undefined || this.owner.shownState !== this.storedState;
  }

  private takeProgress(): Progress {
    const { id, flow } = this.job;
    const state = this.owner.shownState;
    const progress: Progress = { kind: "progress", flow, id, entries: this.takeEntries(), advanced: this.advanced };
    if (state !== this.storedState) progress.state = state;
    if (this.pins) progress.pins = this.pins;
    if (progress.state && state !== "RUNNING") this.owner.announce(state);
    this.storedState = state;
    this.advanced = false;
    this.pins = undefined;
    this.takeRecord(progress);
    return progress;
  }

  private takeEntries(): Progress["entries"] {
    const entries: Progress["entries"] = [];
    for (const [key, json] of this.unsaved) {
      const entry = this.entries.get(key);
      const stored = this.owner.toStored(key, entry);
      entries.push({ key, value: json !== undefined && stored === entry ? json : toJson(stored as Value) });
    }
    this.unsaved.clear();
    return entries;
  }

  private takeRecord(change: Progress | Finish): void {
    if (this.particulars) change.particulars = toJson(this.particulars);
    this.particulars = undefined;
    if (!this.lines) return;
    const first = this.job.fence.epoch * CHUNKS_PER_CLAIM;
    change.logs = this.lines.take().map((lines) => ({ sequence: first + ++this.chunks, lines }));
    this.lines = undefined;
  }

  private takeCompanions(): Change[] {
    const { companions } = this;
    this.companions = [];
    return companions;
  }
}
