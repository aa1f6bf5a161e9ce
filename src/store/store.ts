import { setImmediate as nextTurn } from "node:timers/promises";
import type { Clock } from "../model/clock.ts";
import { newId } from "../model/ids.ts";
import { isUnavailable, TriplineError } from "../model/problem.ts";
import type { BatchOutcome, Commit, Fence } from "./batch.ts";
import { addCounts, type Counts, countsOf } from "./counts.ts";
import type { Database, Reader } from "./dialect.ts";
import type { Hints } from "./job-table.ts";
import type { Change, ResultOf } from "./rules/index.ts";

/**
 * So many commits leave without waiting for the turn of the event loop to end. Senders that all wait for one batch
 * would otherwise move in step, and the database and this thread would take turns at standing idle.
 */
const EARLY_BATCH = 48;
const MAX_BATCH = 2000;
const MAX_QUEUE = 20_000;

/** How long a node may stay silent before the others take its jobs. */
export const LEASE_MS = 10_000;

/** A node lets go of its jobs this long before the others may take them. */
const LEASE_MARGIN_MS = 1000;

export interface CommitOptions {
  fence?: Fence;
  /** Stored in the same transaction, under the same fence. */
  alongside?: Change[];
}

export interface StoreListener {
  committed(hints: Hints): void;
  leaseLost(): void;
}

interface Pending {
  commit: Commit;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

interface Stored {
  batch: Pending[];
  outcome: BatchOutcome;
  node: string;
  sentAt: number;
}

interface Failed {
  batch: Pending[];
  error: unknown;
}

export class FencedOut extends Error {
  constructor() {
    super("This node no longer holds the job.");
  }
}

export function storeUnavailable(cause: string): TriplineError {
  return new TriplineError("store.unavailable", {
    kind: "unavailable",
    problem: `The store is not available: ${cause}.`,
    fix: "Nothing was lost. Try again in a moment.",
  });
}

/** Narrower than `isUnavailable`, which also holds for the trouble of a source or of a task's server. */
export function isStoreDown(error: unknown): boolean {
  return error instanceof TriplineError && (error.code === "store.unavailable" || error.code === "store.unanswered");
}

/** All writers share this one queue. It flushes at once when idle, and gathers while a commit is in flight. */
export class Store {
  readonly read: Reader;
  readonly shared: boolean;
  /** Of all that this process has stored. */
  readonly counts: Counts = new Map();
  /** This process, as the owner of jobs. It takes a new name whenever it joins, and has none without a lease. */
  node = "";
  listener: StoreListener | undefined;
  private readonly queue: Pending[] = [];
  /** Batches that the database has, and those whose callers have yet to hear the result. */
  private inFlight = 0;
  private unsettled = 0;
  private turnEnd: NodeJS.Immediate | undefined;
  private onIdle: (() => void) | undefined;
  private closed = false;
  private formerNode: string | undefined;
  /** When the last commit that renewed the lease was sent, by the steady timer. */
  private renewedAt = 0;

  constructor(
    private readonly database: Database,
    private readonly clock: Clock,
  ) {
    this.read = database.read;
    this.shared = database.shared;
  }

  get idle(): boolean {
    return this.unsettled === 0 && this.queue.length === 0;
  }

  /** Resolves once the change is synced. If it rejects, nothing of it was stored. */
  commit<C extends Change>(change: C, options?: CommitOptions): Promise<ResultOf<C>> {
    if (this.closed) return Promise.reject(storeUnavailable("the service is stopping"));
    // Fenced commits finish work that was accepted, and there are no more of them than running jobs.
    if (!options?.fence && this.queue.length >= MAX_QUEUE) return Promise.reject(storeUnavailable("it is overloaded"));
    return new Promise((resolve, reject) => {
      this.queue.push({ commit: { change, ...options }, resolve: resolve as Pending["resolve"], reject });
      this.flushSoon();
    });
  }

  /** Stores all of the changes or none. */
  async commitAll([change, ...alongside]: Change[]): Promise<void> {
    if (change) await this.commit(change, { alongside });
  }

  /** Takes a lease under a new name. Where no other node can exist, every earlier one is dead, and its jobs are free. */
  async join(): Promise<void> {
    const node = newId(this.clock.now());
    await this.commit({ kind: "join", node, leaseMs: LEASE_MS, alone: !this.shared, formerly: this.formerNode });
    this.node = node;
  }

  /** Whether this node may still act on its jobs. If it finds that the lease has run out, the listener hears of it. */
  checkLease(): boolean {
    if (this.shared && performance.now() - this.renewedAt > LEASE_MS - LEASE_MARGIN_MS) this.loseLease();
    return this.node !== "";
  }

  async close(): Promise<void> {
    if (this.closed) return;
    this.closed = true;
    if (!this.idle) {
      await new Promise<void>((resolve) => {
        this.onIdle = resolve;
      });
    }
    await this.database.close();
  }

  private flushSoon(): void {
    if (this.queue.length >= EARLY_BATCH) this.flush();
    // Lets the requests that arrived in the same turn of the event loop share the commit.
    this.turnEnd ??= setImmediate(() => {
      this.turnEnd = undefined;
      this.flush();
    });
  }

  private flush(): void {
    const least = this.inFlight === 0 ? 1 : EARLY_BATCH;
    if (this.queue.length < least || this.inFlight >= this.database.batchesInFlight) return;
    void this.store(this.queue.splice(0, MAX_BATCH));
  }

  private async store(batch: Pending[]): Promise<void> {
    this.inFlight++;
    this.unsettled++;
    const sent = await this.send(batch);
    if ("error" in sent) await this.isolate(sent);
    this.inFlight--;
    // The next batch leaves first, so that the database works on it while this thread acts on the results.
    this.flush();
    // Over a network, leaving takes the rest of the turn.
    if (this.shared && this.inFlight > 0) await nextTurn();
    if ("outcome" in sent) this.announce(sent);
    this.unsettled--;
    if (this.idle) this.onIdle?.();
  }

  private async send(batch: Pending[]): Promise<Stored | Failed> {
    const { node } = this;
    const sentAt = performance.now();
    try {
      const outcome = await this.database.commit({
        now: this.clock.now(),
        node,
        leaseMs: this.shared ? LEASE_MS : undefined,
        commits: batch.map(({ commit }) => commit),
      });
      return { batch, outcome, node, sentAt };
    } catch (error) {
      return { batch, error };
    }
  }

  private async settle(sent: Stored | Failed): Promise<void> {
    if ("outcome" in sent) this.announce(sent);
    else await this.isolate(sent);
  }

  private announce({ batch, outcome, node, sentAt }: Stored): void {
    const { results, fencedOut, leaseLost, hints, counts } = outcome;
    for (const position of fencedOut) batch[position]?.reject(new FencedOut());
    for (const [position, pending] of batch.entries()) pending.resolve(results[position]);
    for (const [flow, more] of counts) addCounts(countsOf(this.counts, flow), more);
    this.renewedAt = sentAt;
    if (leaseLost && node === this.node) this.loseLease();
    this.listener?.committed(hints);
  }

  private loseLease(): void {
    if (this.node === "") return;
    this.formerNode = this.node;
    this.node = "";
    this.listener?.leaseLost();
  }

  // One bad change must fail alone, so a failed batch is tried again in halves.
  private async isolate({ batch, error }: Failed): Promise<void> {
    if (batch.length === 1 || isUnavailable(error)) {
      for (const pending of batch) pending.reject(error);
      return;
    }
    const half = Math.ceil(batch.length / 2);
    await this.settle(await this.send(batch.slice(0, half)));
    await this.settle(await this.send(batch.slice(half)));
  }
}
