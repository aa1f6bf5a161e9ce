import { setTimeout as pause } from "node:timers/promises";
import type { Clock } from "../model/clock.ts";
import type { FlowKey, NewExecution } from "../model/execution.ts";
import type { Logger } from "../model/log.ts";
import { describeError } from "../model/problem.ts";
import type { State } from "../model/states.ts";
import { needsWorker, SOURCE_LANE, SUSPECT_LANE } from "../store/lanes.ts";
import type { Outlook } from "../store/queries/cluster.ts";
import type { Claimed, ClaimedJob } from "../store/rules/claim.ts";
import { FencedOut, type Store } from "../store/store.ts";
import { ClaimLoop } from "./claim-loop.ts";
import { Cluster } from "./cluster.ts";
import { type Interruption, RunningJob } from "./running-job.ts";
import { Shares } from "./shares.ts";
import { Workers, weightOf } from "./workers.ts";

const AFTER_ERROR_MS = 5000;
const ABORT_GRACE_MS = 10_000;

export type JobHandler = (job: RunningJob) => Promise<unknown>;

const weightOfJob = ({ execution }: ClaimedJob): number => weightOf(execution?.eventData, execution?.particulars);

/** Runs this node's share of the live work, each job by the handler for its kind. */
export class Jobs {
  private readonly handlers = new Map<string, JobHandler>();
  private readonly running = new Map<string, RunningJob>();
  private readonly sources = new Set<RunningJob>();
  private readonly shares = new Shares();
  private readonly workers: Workers;
  private readonly loop: ClaimLoop;
  private readonly cluster: Cluster;
  private onEmpty: (() => void) | undefined;

  constructor(
    private readonly store: Store,
    private readonly clock: Clock,
    private readonly logger: Logger,
    workerCount: number,
  ) {
    this.workers = new Workers(workerCount, this.shares);
    const roomForSources = (): number => Math.max(0, this.shares.sources - this.sources.size);
    this.loop = new ClaimLoop(store, this.workers, clock, logger, (claimed) => this.receive(claimed), roomForSources);
    this.cluster = new Cluster(store, logger, this.shares, {
      load: () => ({ workers: this.loop.mode === "claiming" ? workerCount : 0, workersInUse: this.workers.inUse }),
      adjust: (outlook) => this.adjust(outlook),
    });
  }

  /** Nothing is being claimed or stored, and no execution is in memory. */
  get idle(): boolean {
    return this.loop.idle && this.store.idle && this.workers.inUse === 0;
  }

  get workersInUse(): number {
    return this.workers.inUse;
  }

  runningJobs(): Iterable<RunningJob> {
    return this.running.values();
  }

  handle(kind: string, handler: JobHandler): void {
    this.handlers.set(kind, handler);
  }

  start(): void {
    this.store.listener = { committed: (hints) => this.loop.hear(hints), leaseLost: () => this.dropAll() };
    this.loop.mode = "claiming";
    this.loop.look();
    if (this.store.shared) this.cluster.start();
  }

  /** Sets a worker aside for an execution about to be stored. The answer is its `claim`, and `launch` must follow. */
  reserve(flow: FlowKey, { particulars }: NewExecution, eventData?: string): boolean {
    const weight = weightOf(eventData, particulars);
    if (!this.loop.mayStartAtOnce(flow, weight > 0)) return false;
    this.workers.take(flow, weight);
    return true;
  }

  /** Runs an execution that was stored as RUNNING, without reading it back. For any other it frees the worker. */
  launch(
    flow: FlowKey,
    { id, revision, createdAt, particulars, claim }: NewExecution,
    storedAs: State | undefined,
    event?: { id: string; triggerId: string; data: string },
  ): void {
    if (storedAs !== "RUNNING") {
      if (claim) this.freeWorker(flow, weightOf(event?.data, particulars));
      return;
    }
    const execution = {
      revision,
      createdAt,
      particulars: particulars ?? null,
      triggerId: event?.triggerId ?? null,
      eventId: event?.id ?? null,
      eventData: event?.data ?? null,
      entries: [],
    };
    const kind = "execution";
    void this.run({ id, kind, flow, lane: flow, epoch: 1, calls: 0, payload: null, beforeGates: false, execution });
  }

  /** Claims nothing more, and gives running tasks `timeoutMs` to finish. What is left goes on elsewhere or later. */
  async drain(timeoutMs: number): Promise<void> {
    this.loop.mode = "draining";
    this.interruptAll("drain");
    await this.emptied(timeoutMs);
    this.interruptAll("abort");
    await this.emptied(ABORT_GRACE_MS);
    this.interruptAll("lost");
    this.loop.stop();
    await this.cluster.stop();
    this.store.listener = undefined;
    await this.store.commit({ kind: "leave" }).catch((error: unknown) => {
      this.logger.warn({ error: describeError(error) }, "Could not give up this node's lease, so it will run out");
    });
  }

  private adjust({ readyJobs, calledJobs, nextDueAt }: Outlook): void {
    for (const surplus of [...this.sources].slice(this.shares.sources)) {
      if (!surplus.interruption) surplus.interrupt("drain");
    }
    this.loop.hear({ readyLanes: [], dueAt: nextDueAt, called: calledJobs > 0 });
    if (readyJobs > 0) this.loop.look();
  }

  private dropAll(): void {
    const message = "This node lost its lease. It stops its tasks, which will run again here or elsewhere";
    this.logger.warn({ jobs: this.running.size }, message);
    this.interruptAll("lost");
  }

  private freeWorker(flow: FlowKey, weight: number): void {
    this.workers.release(flow, weight);
    this.loop.claimIfUseful();
  }

  private async emptied(timeoutMs: number): Promise<void> {
    if (this.running.size === 0) return;
    const emptied = new AbortController();
    this.onEmpty = () => emptied.abort();
    await pause(timeoutMs, undefined, { signal: emptied.signal }).catch(() => undefined);
  }

  private interruptAll(interruption: Interruption): void {
    for (const job of this.running.values()) job.interrupt(interruption);
  }

  private receive({ jobs, called }: Claimed): void {
    for (const job of jobs) {
      if (needsWorker(job.lane)) this.workers.take(job.flow, weightOfJob(job));
      if (job.lane === SUSPECT_LANE) this.loop.quarantine.suspectStarted();
      void this.run(job);
    }
    // A job claimed by the same commit is not running yet: the code that stored it resumes after this.
    if (called.length > 0) {
      setImmediate(() => {
        for (const { id, calls, entries } of called) this.running.get(id)?.call(calls, entries);
      });
    }
  }

  private async run(claimed: ClaimedJob): Promise<void> {
    const weight = weightOfJob(claimed);
    const job = new RunningJob(claimed, this.store);
    this.running.set(job.id, job);
    if (claimed.lane === SOURCE_LANE) this.sources.add(job);
    try {
      // The answer to a claim can come after the lease has run out, when the job may be another's already.
      if (!this.store.checkLease()) throw new FencedOut();
      const handler = this.handlers.get(claimed.kind);
      if (!handler) throw new Error(`This version has no handler for jobs of kind "${claimed.kind}".`);
      if (this.loop.mode !== "claiming") await job.sleep(0);
      else if (claimed.beforeGates) await job.requeue();
      else await handler(job);
    } catch (error) {
      await this.putOff(job, error);
    }
    if (this.running.get(job.id) === job) this.running.delete(job.id);
    this.sources.delete(job);
    if (claimed.lane === SUSPECT_LANE) this.loop.quarantine.suspectEnded();
    if (needsWorker(claimed.lane)) this.freeWorker(job.flow, weight);
    if (this.running.size === 0) this.onEmpty?.();
  }

  private async putOff(job: RunningJob, error: unknown): Promise<void> {
    if (error instanceof FencedOut) return;
    this.logger.error({ job: job.id, err: error }, "A job failed, and will be tried again");
    // If this fails too the job is lost, or the node is stopping and will give it up.
    await job.sleep(this.clock.now() + AFTER_ERROR_MS).catch(() => undefined);
  }
}
