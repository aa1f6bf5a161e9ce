import type { Stop } from "../model/execution.ts";
import type { Counts } from "./counts.ts";
import type { Transaction } from "./dialect.ts";
import { GateTable } from "./gate-table.ts";
import { JobTable } from "./job-table.ts";
import { STOP_KEY } from "./journal-keys.ts";
import { SERVICE_LANE } from "./lanes.ts";
import { TriggerBook } from "./rules/triggers.ts";
import { type JobRow, type JournalRow, journal } from "./schema.ts";

/** One transaction, as the rules see it. */
export class Work {
  readonly jobs: JobTable;
  readonly gates: GateTable;
  readonly triggers: TriggerBook = new TriggerBook(this);
  /** The orders to stop that were given in this transaction, by execution. */
  readonly stops = new Map<string, Stop>();
  readonly counts: Counts = new Map();
  private signals: JournalRow[] = [];

  constructor(
    readonly transaction: Transaction,
    readonly now: number,
    /** The committing node. Undefined when its lease has run out or it has left, so that it may claim nothing. */
    public node: string | undefined,
  ) {
    this.jobs = new JobTable(transaction);
    this.gates = new GateTable(transaction, this.jobs, (job, stop) => this.stop(job, stop));
  }

  /** Writes an entry into a live execution's journal and tells it so. The first entry under a key stays. */
  signal(job: JobRow, key: string, value: string): void {
    this.signals.push({ executionId: job.id, key, value });
    this.jobs.call(job, key);
  }

  /**
   * Orders an execution to end, unless it is counted at a gate: `gates.stopWaiting` comes first for those.
   * The runner still does the ending, so that everything that follows an execution's end is written once.
   */
  stop(job: JobRow, stop: Stop): void {
    if (job.status !== "running") this.jobs.move(job, "ready");
    job.lane = SERVICE_LANE;
    if (this.stops.has(job.id)) return;
    this.stops.set(job.id, stop);
    this.signal(job, STOP_KEY, JSON.stringify(stop));
  }

  /** Makes the jobs, signals and triggers visible to queries. */
  async flush(): Promise<void> {
    const { signals } = this;
    this.signals = [];
    await this.transaction.insert(journal, signals, "keep");
    await this.jobs.flush();
    await this.triggers.flush();
  }
}
