import type { FlowKey } from "../model/execution.ts";
import { mayTakeWorker } from "../store/lanes.ts";
import type { Shares } from "./shares.ts";

/** Counts this node's workers. A worker is only a permit to run one execution. */
export class Workers {
  private readonly heldBy = new Map<FlowKey, number>();
  private busy = 0;
  /** Offered to a claim that has not been answered yet. */
  private offered = 0;

  constructor(
    private readonly size: number,
    private readonly shares: Shares,
  ) {}

  get free(): number {
    return Math.min(this.size, this.shares.workers) - this.busy - this.offered;
  }

  get inUse(): number {
    return this.busy;
  }

  mayTake(flow: FlowKey): boolean {
    return mayTakeWorker(this.heldBy.get(flow) ?? 0, this.free);
  }

  take(flow: FlowKey): void {
    this.busy++;
    this.heldBy.set(flow, (this.heldBy.get(flow) ?? 0) + 1);
  }

  release(flow: FlowKey): void {
    this.busy--;
    const left = (this.heldBy.get(flow) ?? 0) - 1;
    if (left > 0) this.heldBy.set(flow, left);
    else this.heldBy.delete(flow);
  }

  /** Sets the free workers aside for a claim, until `withdrawOffer`. */
  offer(): { free: number; held: Record<FlowKey, number> } {
    this.offered = Math.max(0, this.free);
    return { free: this.offered, held: Object.fromEntries(this.heldBy) };
  }

  withdrawOffer(): void {
    this.offered = 0;
  }
}
