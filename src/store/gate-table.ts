import type { Stop } from "../model/execution.ts";
import { type GateRequest, splitGateId } from "../model/gates.ts";
import type { Transaction } from "./dialect.ts";
import { LimitBook } from "./gate-limits.ts";
import type { JobTable } from "./job-table.ts";
import { type GateRow, gates, type JobRow } from "./schema.ts";

const HEADS = `SELECT * FROM jobs WHERE status = 'blocked' AND blockedOn = :id ORDER BY priority, ticket LIMIT :count`;

export function requestsOf(job: JobRow): GateRequest[] {
  return job.gates === null ? [] : JSON.parse(job.gates);
}

function byPriorityThenAge(first: JobRow, second: JobRow): number {
  return first.priority - second.priority || (first.id < second.id ? -1 : 1);
}

/**
 * The gates that one transaction touches. A job takes its gates in order and keeps those it has while it waits for
 * the next. All jobs use the same order, so none waits for another that waits for it.
 */
export class GateTable {
  readonly limits: LimitBook;
  private readonly known = new Map<string, GateRow>();

  constructor(
    private readonly transaction: Transaction,
    private readonly jobs: JobTable,
    private readonly refuse: (job: JobRow, stop: Stop) => void,
  ) {
    this.limits = new LimitBook(transaction);
  }

  /** Leaves each job ready, blocked or refused. */
  async enter(entering: JobRow[]): Promise<void> {
    await this.load(entering);
    for (const job of entering) this.advance(job);
  }

  /** Takes loaded, blocked jobs out of their queues. They keep the gates that they hold. */
  async stopWaiting(blocked: JobRow[]): Promise<void> {
    await this.load(blocked);
    for (const job of blocked) {
      if (job.blockedOn !== null) this.row(job.blockedOn).waiting--;
      this.jobs.move(job, "ready");
    }
  }

  /** Makes blocked jobs ready, past all their gates. */
  async letThrough(blocked: JobRow[]): Promise<void> {
    await this.stopWaiting(blocked);
    await this.countIn(blocked);
  }

  /** Counts jobs at all their gates, however full those are. */
  async countIn(passing: JobRow[]): Promise<void> {
    await this.load(passing);
    for (const job of passing) {
      const requests = requestsOf(job);
      for (const { id } of requests.slice(job.held)) this.row(id).used++;
      job.held = requests.length;
    }
  }

  /** Has jobs that hold their first gate go on as if they had never asked for it. */
  async leaveFirst(holders: JobRow[]): Promise<void> {
    await this.load(holders);
    for (const job of holders) {
      const [first, ...others] = requestsOf(job);
      this.row(first?.id ?? "").used--;
      job.gates = JSON.stringify(others);
      job.held--;
      this.jobs.touch(job);
    }
    await this.promote();
  }

  /** Gives back all that these jobs hold, and lets the next in. */
  async leave(leaving: JobRow[]): Promise<void> {
    await this.load(leaving);
    for (const job of leaving) {
      for (const { id } of requestsOf(job).slice(0, job.held)) this.row(id).used--;
      job.held = 0;
    }
    await this.promote();
  }

  /** Takes in gates that a query found, and lets in those who wait there. What this transaction did to them stays. */
  async reopen(found: GateRow[]): Promise<void> {
    for (const gate of found) if (!this.known.has(gate.id)) this.known.set(gate.id, gate);
    // The heads of many queues may go on to one gate, where the oldest must be first.
    await this.promote((heads) => heads.sort(byPriorityThenAge));
  }

  async resize(resized: GateRow[]): Promise<void> {
    for (const gate of resized) {
      this.known.set(gate.id, { ...(this.known.get(gate.id) ?? gate), capacity: gate.capacity });
    }
    await this.promote();
  }

  async flush(): Promise<void> {
    const rows = [...this.known.values()];
    const inUse = (gate: GateRow): boolean => gate.used > 0 || gate.waiting > 0;
    const unused = rows.filter((gate) => !inUse(gate));
    await this.transaction.insert(gates, rows.filter(inUse), "replace");
    await this.transaction.remove(gates, unused);
  }

  private advance(job: JobRow): void {
    const isOpen = !this.limits.isRegating(job.flow);
    for (const { id, whenFull, mayNotWait } of requestsOf(job).slice(job.held)) {
      const gate = this.row(id);
      // While the gates are closed nobody knows how full they are.
      if (isOpen ? gate.used < gate.capacity && gate.waiting === 0 : mayNotWait) {
        gate.used++;
        job.held++;
      } else if (isOpen && whenFull) {
        this.refuse(job, whenFull);
        return;
      } else {
        this.jobs.move(job, "blocked");
        job.blockedOn = id;
        job.ticket = gate.nextTicket++;
        gate.waiting++;
        return;
      }
    }
    this.jobs.move(job, "ready");
  }

  // A round moves each head at least one gate on, so there are no more rounds than a job has gates.
  private async promote(inOrder = (heads: JobRow[]): JobRow[] => heads): Promise<void> {
    for (;;) {
      const open = [...this.known.values()].filter((gate) => this.canLetIn(gate));
      if (open.length === 0) return;
      await this.jobs.flush();
      const wanted = open.map(({ id, capacity, used }) => ({ id, count: capacity - used }));
      const heads = this.jobs.adopt(await this.transaction.queryEach<JobRow>(HEADS, wanted));
      if (heads.length === 0) throw new Error(`The gate "${open[0]?.id}" counts waiting jobs that do not exist.`);
      for (const job of heads) {
        const gate = this.row(job.blockedOn ?? "");
        gate.waiting--;
        gate.used++;
        job.held++;
      }
      await this.enter(inOrder(heads));
    }
  }

  private canLetIn({ id, waiting, used, capacity }: GateRow): boolean {
    return waiting > 0 && used < capacity && !this.limits.isRegating(splitGateId(id).flow);
  }

  private async load(owners: JobRow[]): Promise<void> {
    const missing: GateRow[] = [];
    for (const { id, capacity } of owners.flatMap(requestsOf)) {
      if (this.known.has(id)) continue;
      const gate = { id, capacity, used: 0, waiting: 0, nextTicket: 0 };
      this.known.set(id, gate);
      missing.push(gate);
    }
    if (missing.length === 0) return;
    const [stored] = await Promise.all([
      this.transaction.find(gates, missing),
      this.limits.load(owners.map(({ flow }) => flow)),
    ]);
    for (const gate of missing) {
      const { flow, kind } = splitGateId(gate.id);
      gate.capacity = this.limits.get(flow)?.capacities[kind] ?? gate.capacity;
    }
    for (const gate of stored) this.known.set(gate.id, gate);
  }

  private row(id: string): GateRow {
    const gate = this.known.get(id);
    if (!gate) throw new Error(`The gate "${id}" was not loaded.`);
    return gate;
  }
}
