import { setImmediate as nextTurn } from "node:timers/promises";
import type { Clock } from "../model/clock.ts";
import type { MaybePromise } from "../model/value.ts";

/** Leaving memory means replaying the journal later, so a long journal is worth a short stay. */
const LINGER_MS_PER_ENTRY = 0.1;
const LONGEST_LINGER_MS = 5000;
const STEPS_BETWEEN_BREATHS = 200;

/** Thrown into every wait when the execution is told to end. */
export class Halted extends Error {}

/** Thrown into a task that is to go on under another claim. */
export class HandedOver extends Error {
  constructor() {
    super("The service is handing this execution over.");
  }
}

export interface WaitFor {
  until?: number;
  /** The journal key of a signal that also ends the wait. */
  key?: string;
  /** How the execution shows meanwhile. */
  shows?: "PAUSED" | "RETRYING";
  /** It is inside a `finally`. */
  cleansUp?: boolean;
}

interface Pending extends WaitFor {
  resolve(): void;
  reject(error: Error): void;
  cancelTimer?(): void;
}

/**
 * Knows when all of an execution's branches are waiting. It then has the execution leave memory: the promises of the
 * waits are simply never settled, and the next claim replays the journal up to the same waits.
 */
export class Waits {
  private readonly pending = new Set<Pending>();
  private readonly byKey = new Map<string, Pending>();
  private busyCount = 0;
  private pausedCount = 0;
  private retryingCount = 0;
  private stepCount = 0;
  private breath: MaybePromise<void> | undefined;
  private linger: NodeJS.Timeout | undefined;
  private hurried = false;
  private left = false;

  constructor(
    private readonly clock: Clock,
    private readonly journalSize: () => number,
    private readonly leave: (dueAt: number | null) => void,
  ) {}

  get shownState(): "RUNNING" | "PAUSED" | "RETRYING" {
    if (this.pausedCount > 0) return "PAUSED";
    return this.retryingCount > 0 ? "RETRYING" : "RUNNING";
  }

  /** Everything that an execution awaits, other than a wait, must pass through here or `enter` and `exit`. */
  busy<T>(work: MaybePromise<T>): MaybePromise<T> {
    if (!(work instanceof Promise)) return work;
    this.enter();
    return work.finally(() => this.exit());
  }

  enter(): void {
    this.busyCount++;
  }

  exit(): void {
    this.busyCount--;
    this.leaveIfIdle();
  }

  /**
   * Call it before each step, and await what it gives now and then. Tasks that wait for nothing would otherwise keep
   * the event loop to themselves for as long as a loop lasts.
   */
  breathe(): MaybePromise<void> | undefined {
    if (++this.stepCount % STEPS_BETWEEN_BREATHS !== 0) return this.breath;
    this.breath ??= this.busy(
      nextTurn().then(() => {
        this.breath = undefined;
      }),
    );
    return this.breath;
  }

  wait(waitFor: WaitFor): Promise<void> {
    return new Promise((resolve, reject) => {
      const pending: Pending = { ...waitFor, resolve, reject };
      if (pending.until !== undefined) pending.cancelTimer = this.clock.at(pending.until, () => this.end(pending));
      if (pending.key !== undefined) this.byKey.set(pending.key, pending);
      this.pending.add(pending);
      this.countShown(pending, 1);
      this.leaveIfIdle();
    });
  }

  /** Stops this branch here for good on this node. The execution is ready again as soon as it has left. */
  handOver(): Promise<never> {
    return new Promise(() => {
      this.pending.add({ until: 0, resolve() {}, reject() {} });
      this.hurry();
    });
  }

  /** From now on the execution leaves as soon as it can. */
  hurry(): void {
    this.hurried = true;
    this.leaveIfIdle();
  }

  arrived(key: string): void {
    const pending = this.byKey.get(key);
    if (pending) this.end(pending);
  }

  haltAll({ sparingCleanUp = false } = {}): void {
    for (const pending of [...this.pending]) {
      const isSpared = pending.until === 0 || (sparingCleanUp && pending.cleansUp);
      if (!isSpared) this.end(pending, new Halted());
    }
  }

  /** Lets go of all timers, whatever was still going on. */
  close(): void {
    this.left = true;
    clearTimeout(this.linger);
    for (const { cancelTimer } of this.pending) cancelTimer?.();
  }

  private end(pending: Pending, error?: Error): void {
    if (this.left) return;
    pending.cancelTimer?.();
    this.pending.delete(pending);
    this.countShown(pending, -1);
    if (pending.key !== undefined) this.byKey.delete(pending.key);
    if (error) pending.reject(error);
    else pending.resolve();
    this.leaveIfIdle();
  }

  // Counted, since every save asks for the state, and there may be a wait for each of very many subflows.
  private countShown({ shows }: Pending, change: 1 | -1): void {
    if (shows === "PAUSED") this.pausedCount += change;
    if (shows === "RETRYING") this.retryingCount += change;
  }

  // The timer also lets a branch that is between two steps reach its next one.
  private leaveIfIdle(): void {
    if (this.busyCount > 0 || this.pending.size === 0 || this.left) return;
    clearTimeout(this.linger);
    const stay = this.hurried ? 0 : Math.min(LONGEST_LINGER_MS, this.journalSize() * LINGER_MS_PER_ENTRY);
    this.linger = setTimeout(() => {
      if (this.busyCount > 0 || this.pending.size === 0) return;
      this.close();
      let dueAt = Infinity;
      for (const { until = Infinity } of this.pending) dueAt = Math.min(dueAt, until);
      this.leave(dueAt === Infinity ? null : dueAt);
    }, stay);
  }
}
