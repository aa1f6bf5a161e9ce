import type { Clock } from "../model/clock.ts";
import type { FlowKey } from "../model/execution.ts";
import type { Logger } from "../model/log.ts";
import { describeError } from "../model/problem.ts";
import type { Hints } from "../store/job-table.ts";
import { needsWorker, SUSPECT_LANE } from "../store/lanes.ts";
import type { Claimed } from "../store/rules/claim.ts";
import type { Store } from "../store/store.ts";
import { Quarantine } from "./quarantine.ts";
import type { Offer, Workers } from "./workers.ts";

const RETRY_MS = 500;
const LEAST_DEMAND = 32;
const NO_OFFER: Offer = { free: 0, room: 0, held: [] };

/** Asks the store for work whenever there may be some and this node has room. It holds the service's one timer. */
export class ClaimLoop {
  readonly quarantine: Quarantine = new Quarantine(() => this.look());
  /** A node that drains still hears calls to its running jobs. */
  mode: "stopped" | "claiming" | "draining" = "stopped";
  /** Flows known to have jobs ready, with what the first lacks. Their new executions queue behind those. */
  private readonly waiting = new Map<FlowKey, "worker" | "room">();
  private after = "";
  /** How many workers the next claim may need, going by the last. */
  private demand = LEAST_DEMAND;
  private mustLook = false;
  private inFlight = false;
  private timer: { dueAt: number; cancel(): void } | undefined;

  constructor(
    private readonly store: Store,
    private readonly workers: Workers,
    private readonly clock: Clock,
    private readonly logger: Logger,
    private readonly onClaimed: (claimed: Claimed) => void,
    private readonly roomForSources: () => number,
  ) {}

  get idle(): boolean {
    return !this.inFlight && !this.mustLook;
  }

  /** Whether a new execution of this flow may skip the store's queue. */
  mayStartAtOnce(flow: FlowKey, isHeavy: boolean): boolean {
    return this.takesExecutions() && !this.waiting.has(flow) && this.workers.mayTake(flow, isHeavy);
  }

  hear({ readyLanes, dueAt, called }: Hints): void {
    if (dueAt !== null && dueAt < (this.timer?.dueAt ?? Infinity)) this.setTimer(dueAt);
    this.mustLook ||= called;
    for (const lane of readyLanes) {
      if (!needsWorker(lane) || lane === SUSPECT_LANE) this.mustLook = true;
      else if (!this.waiting.has(lane)) this.waiting.set(lane, "worker");
    }
    this.claimIfUseful();
  }

  look(): void {
    this.mustLook = true;
    this.claimIfUseful();
  }

  claimIfUseful(): void {
    if (this.inFlight || this.mode === "stopped" || !this.store.checkLease()) return;
    if (this.mustLook || this.wantsSuspect() || this.hasRoomForWaiting()) void this.claim();
  }

  stop(): void {
    this.mode = "stopped";
    this.setTimer(null);
    this.quarantine.release();
  }

  private takesExecutions(): boolean {
    return this.mode === "claiming" && !this.quarantine.holdsOthersBack;
  }

  private wantsSuspect(): boolean {
    return this.mode === "claiming" && this.quarantine.wantsSuspect(this.workers.inUse);
  }

  private hasRoomForWaiting(): boolean {
    if (!this.takesExecutions() || this.workers.free <= 0) return false;
    if (this.after !== "") return true;
    for (const [flow, lacks] of this.waiting) if (this.workers.mayTake(flow, lacks === "room")) return true;
    return false;
  }

  private async claim(): Promise<void> {
    this.inFlight = true;
    this.mustLook = false;
    const suspect = this.wantsSuspect();
    const offer = this.takesExecutions() && !suspect ? this.workers.offer(this.demand) : NO_OFFER;
    try {
      const service = this.mode === "claiming";
      const wanted = { ...offer, service, suspect, sources: service ? this.roomForSources() : 0 };
      const claimed = await this.store.commit({ kind: "claim", ...wanted, after: this.after });
      this.workers.withdrawOffer();
      this.onClaimed(claimed);
      this.learn(claimed);
    } catch (error) {
      this.workers.withdrawOffer();
      this.logger.debug({ error: describeError(error) }, "Could not claim work");
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS).unref());
      this.mustLook = true;
    }
    this.inFlight = false;
    this.claimIfUseful();
  }

  // A claim is the last thing in its transaction, so what it saw overrules all earlier hints.
  private learn(claimed: Claimed): void {
    if (this.mode === "stopped") return;
    const { seen, waiting, tooHeavy, reachedEnd, serviceWaiting, suspectWaiting, nextDueAt } = claimed;
    const last = seen.at(-1) ?? "";
    for (const flow of this.waiting.keys()) {
      if (flow > this.after && (reachedEnd || flow <= last)) this.waiting.delete(flow);
    }
    for (const flow of waiting) this.waiting.set(flow, "worker");
    for (const flow of tooHeavy) this.waiting.set(flow, "room");
    this.demand = Math.max(LEAST_DEMAND, 2 * claimed.jobs.filter(({ lane }) => needsWorker(lane)).length);
    this.after = reachedEnd ? "" : last;
    this.mustLook ||= serviceWaiting;
    this.quarantine.noteWaiting(suspectWaiting);
    this.setTimer(nextDueAt);
  }

  private setTimer(dueAt: number | null): void {
    if (dueAt === this.timer?.dueAt) return;
    this.timer?.cancel();
    this.timer = undefined;
    if (dueAt === null || this.mode !== "claiming") return;
    const cancel = this.clock.at(dueAt, () => {
      this.timer = undefined;
      this.look();
    });
    this.timer = { dueAt, cancel };
  }
}
