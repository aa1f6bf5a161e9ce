import type { FlowKey } from "../model/execution.ts";
import { HEAP_BYTES } from "../model/memory.ts";
import { LIGHT_BYTES, mayTakeWorker } from "../store/lanes.ts";
import type { Claim } from "../store/rules/claim.ts";
import type { Shares } from "./shares.ts";

/** For the events and inputs of heavy executions. Parsed and rendered, they take several times their size. */
const ROOM = HEAP_BYTES / 32;

const LEAST_WAKING = 64;

export type Offer = Pick<Claim, "free" | "offered" | "waking" | "room" | "held">;

/** The room that an execution takes up while it runs: none if it is light. */
export function weightOf(eventData: string | null | undefined, particulars: string | null | undefined): number {
  const size = (eventData?.length ?? 0) + (particulars?.length ?? 0);
  return size > LIGHT_BYTES ? size : 0;
}

/** Counts this node's workers. A worker is only a permit to run one execution. */
export class Workers {
  private readonly heldBy = new Map<FlowKey, number>();
  private busy = 0;
  private carried = 0;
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

  /** Any room at all will do for a heavy execution, or smaller ones could keep the largest out for ever. */
  mayTake(flow: FlowKey, isHeavy: boolean): boolean {
    return mayTakeWorker(this.heldBy.get(flow) ?? 0, this.free) && (!isHeavy || this.carried < ROOM);
  }

  take(flow: FlowKey, weight: number): void {
    this.busy++;
    this.carried += weight;
    this.heldBy.set(flow, (this.heldBy.get(flow) ?? 0) + 1);
  }

  release(flow: FlowKey, weight: number): void {
    this.busy--;
    this.carried -= weight;
    const left = (this.heldBy.get(flow) ?? 0) - 1;
    if (left > 0) this.heldBy.set(flow, left);
    else this.heldBy.delete(flow);
  }

  /**
   * Sets up to `wanted` workers aside for a claim, until `withdrawOffer`. The rest let new executions run from memory.
   * A job that wakes often starts one, so they wake no faster than that rest can take them.
   */
  offer(wanted: number): Offer {
    const free = Math.max(0, this.free);
    this.offered = Math.min(free, wanted);
    const waking = Math.max(LEAST_WAKING, Math.floor((free - this.offered) / 2));
    return { free, offered: this.offered, waking, room: ROOM - this.carried, held: [...this.heldBy] };
  }

  withdrawOffer(): void {
    this.offered = 0;
  }
}
