import { setTimeout as pause } from "node:timers/promises";
import type { FlowKey } from "../model/execution.ts";
import { isUnavailable } from "../model/problem.ts";
import type { Fence } from "../store/batch.ts";
import type { ClaimedJob } from "../store/rules/claim.ts";
import type { Change, ResultOf } from "../store/rules/index.ts";
import type { JournalRow } from "../store/schema.ts";
import { FencedOut, type Store } from "../store/store.ts";

const STORE_RETRY_MS = 250;

/**
 * Why a job has to end. On `drain` it finishes what it is in the middle of, on `abort` it gives that up too, and on
 * `lost` it can no longer write either.
 */
export type Interruption = "drain" | "abort" | "lost";

/** A job that this node has claimed. Its handler ends it with `sleep`, `end` or a change that does the same. */
export class RunningJob {
  readonly id: string;
  readonly flow: FlowKey;
  readonly fence: Fence;
  interruption: Interruption | undefined;
  /** Set by the handler. Without `onCall`, a job that is called while it runs is simply run again afterwards. */
  onCall: ((entries: JournalRow[]) => void) | undefined;
  onInterrupt: ((interruption: Interruption) => void) | undefined;
  private calls: number;

  constructor(
    readonly claimed: ClaimedJob,
    private readonly store: Store,
  ) {
    this.id = claimed.id;
    this.flow = claimed.flow;
    this.fence = { jobId: claimed.id, epoch: claimed.epoch };
    this.calls = claimed.calls;
  }

  /** Commits under the job's fence. It waits out a store that is down, and throws FencedOut once the job is lost. */
  async commit<C extends Change>(change: C, alongside?: Change[]): Promise<ResultOf<C>> {
    for (;;) {
      if (this.interruption === "lost") throw new FencedOut();
      try {
        return await this.store.commit(change, { fence: this.fence, alongside });
      } catch (error) {
        if (error instanceof FencedOut) this.interrupt("lost");
        if (!isUnavailable(error) || this.interruption === "abort") throw error;
      }
      await pause(STORE_RETRY_MS);
    }
  }

  /** Gives the job back until `dueAt`, or with null until it is called. */
  sleep(
    dueAt: number | null,
    { payload, alongside }: { payload?: string; alongside?: Change[] } = {},
  ): Promise<undefined> {
    return this.commit({ kind: "sleepJob", ...this.release(), dueAt, payload }, alongside);
  }

  end(alongside?: Change[]): Promise<undefined> {
    return this.commit({ kind: "endJob", ...this.release() }, alongside);
  }

  requeue(): Promise<undefined> {
    return this.commit({ kind: "requeue", ...this.release() });
  }

  call(calls: number, entries: JournalRow[]): void {
    if (!this.onCall) return;
    this.calls = calls;
    this.onCall(entries);
  }

  interrupt(interruption: Interruption): void {
    if (this.interruption === "lost" || this.interruption === interruption) return;
    this.interruption = interruption;
    this.onInterrupt?.(interruption);
  }

  private release(): { flow: FlowKey; id: string; calls: number } {
    return { flow: this.flow, id: this.id, calls: this.calls };
  }
}
