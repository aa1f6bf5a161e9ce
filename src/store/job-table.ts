import type { Transaction } from "./dialect.ts";
import { SERVICE_LANE } from "./lanes.ts";
import { type JobRow, jobs } from "./schema.ts";

/** What a commit did that the claim loop should know without asking. */
export interface Hints {
  readyLanes: string[];
  /** The earliest time at which a job that was put to sleep is due. */
  dueAt: number | null;
  /** A running job was called. */
  called: boolean;
}

const CHANGING_COLUMNS = [
  "lane",
  "status",
  "dueAt",
  "owner",
  "epoch",
  "crashes",
  "gates",
  "held",
  "blockedOn",
  "ticket",
  "calls",
  "inbox",
  "payload",
] as const;

export type NewJob = Pick<JobRow, "id" | "kind" | "flow"> &
  Partial<Pick<JobRow, "lane" | "priority" | "gates" | "payload">>;

/** The jobs that one transaction touches. Rules change them in memory, and `flush` writes them as sets. */
export class JobTable {
  private readonly known = new Map<string, JobRow | undefined>();
  private readonly added = new Set<JobRow>();
  private readonly changed = new Set<JobRow>();
  private removed: JobRow[] = [];
  private readonly readyLanes = new Set<string>();
  private dueAt: number | null = null;
  private called = false;

  constructor(private readonly transaction: Transaction) {}

  async load(ids: string[]): Promise<void> {
    const missing: { id: string }[] = [];
    for (const id of ids) {
      if (this.known.has(id)) continue;
      this.known.set(id, undefined);
      missing.push({ id });
    }
    for (const job of await this.transaction.find(jobs, missing, "lock")) this.known.set(job.id, job);
  }

  /** The jobs whose ids begin with these words. */
  async loadByPrefix(prefix: string): Promise<JobRow[]> {
    await this.flush();
    const sql = "SELECT id FROM jobs WHERE id >= :first AND id < :beyond";
    const found = await this.transaction.query<{ id: string }>(sql, { first: `${prefix} `, beyond: `${prefix}!` });
    await this.load(found.map(({ id }) => id));
    return found.flatMap(({ id }) => this.get(id) ?? []);
  }

  /** A job that was loaded or added, and still exists. */
  get(id: string): JobRow | undefined {
    return this.known.get(id);
  }

  /** Takes in rows that a query found. Flush first, so that the query sees this transaction's changes. */
  adopt(rows: JobRow[]): JobRow[] {
    for (const job of rows) this.known.set(job.id, job);
    return rows;
  }

  add({ id, kind, flow, lane = SERVICE_LANE, priority = 0, gates = null, payload = null }: NewJob): JobRow {
    const job: JobRow = {
      id,
      kind,
      flow,
      lane,
      status: "ready",
      priority,
      dueAt: null,
      owner: null,
      epoch: 0,
      crashes: 0,
      gates,
      held: 0,
      blockedOn: null,
      ticket: null,
      calls: 0,
      inbox: null,
      payload,
    };
    this.known.set(id, job);
    this.added.add(job);
    return job;
  }

  touch(job: JobRow): void {
    if (!this.added.has(job)) this.changed.add(job);
  }

  move(job: JobRow, status: JobRow["status"], dueAt: number | null = null): void {
    job.status = status;
    job.dueAt = dueAt;
    job.owner = null;
    job.inbox = null;
    job.blockedOn = null;
    job.ticket = null;
    this.touch(job);
  }

  claim(job: JobRow, node: string): void {
    this.move(job, "running");
    job.owner = node;
    job.epoch++;
  }

  /** Wakes a sleeping job, or tells a running one to look again, at the journal entry `key` if there is one. */
  call(job: JobRow, key?: string): void {
    job.calls++;
    this.touch(job);
    if (job.status === "sleeping") this.move(job, "ready");
    if (job.status !== "running") return;
    const keys: string[] = JSON.parse(job.inbox ?? "[]");
    job.inbox = JSON.stringify(key === undefined ? keys : [...keys, key]);
    this.called = true;
  }

  remove(job: JobRow): void {
    this.known.set(job.id, undefined);
    this.changed.delete(job);
    if (!this.added.delete(job)) this.removed.push(job);
  }

  async flush(): Promise<void> {
    const added = [...this.added];
    const changed = [...this.changed];
    const { removed } = this;
    this.added.clear();
    this.changed.clear();
    this.removed = [];
    for (const job of added) this.note(job);
    for (const job of changed) this.note(job);
    await this.transaction.remove(jobs, removed);
    await this.transaction.insert(jobs, added);
    await this.transaction.update(jobs, CHANGING_COLUMNS, changed);
  }

  hints(): Hints {
    return { readyLanes: [...this.readyLanes], dueAt: this.dueAt, called: this.called };
  }

  private note({ status, lane, dueAt }: JobRow): void {
    if (status === "ready") this.readyLanes.add(lane);
    if (dueAt !== null) this.dueAt = Math.min(dueAt, this.dueAt ?? dueAt);
  }
}
