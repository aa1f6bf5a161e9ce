import type { FlowKey } from "../../../model/execution.ts";
import type { Host } from "../../../plugin/ports.ts";

/** For `host.shared`. */
export function createSlots({ settings }: Host): Slots {
  return new Slots(settings.maxScripts);
}

/** Limits how many scripts run at once. A freed slot goes to the waiting flow that holds the fewest. */
export class Slots {
  private readonly held = new Map<FlowKey, number>();
  /** Each flow's waiters, oldest first. A flow that is served goes to the back, so that ties take turns. */
  private readonly waiting = new Map<FlowKey, Set<() => void>>();

  constructor(private free: number) {}

  acquire(flow: FlowKey, onAbort: (listener: (reason: Error) => void) => void): Promise<void> {
    return new Promise((resolve, reject) => {
      if (this.free > 0) {
        this.take(flow);
        resolve();
        return;
      }
      this.waiting.set(flow, (this.waiting.get(flow) ?? new Set()).add(resolve));
      onAbort((reason) => {
        this.leaveQueue(flow, resolve);
        reject(reason);
      });
    });
  }

  release(flow: FlowKey): void {
    this.free++;
    this.held.set(flow, this.heldBy(flow) - 1);
    if (this.waiting.size === 0) return;

    const next = [...this.waiting.keys()].reduce((best, other) =>
      this.heldBy(other) < this.heldBy(best) ? other : best,
    );
    const waiters = this.waiting.get(next) as Set<() => void>;
    const wake = waiters.values().next().value as () => void;
    waiters.delete(wake);
    this.waiting.delete(next);
    if (waiters.size > 0) this.waiting.set(next, waiters);
    this.take(next);
    wake();
  }

  private take(flow: FlowKey): void {
    this.free--;
    this.held.set(flow, this.heldBy(flow) + 1);
  }

  private heldBy(flow: FlowKey): number {
    return this.held.get(flow) ?? 0;
  }

  private leaveQueue(flow: FlowKey, waiter: () => void): void {
    const waiters = this.waiting.get(flow);
    if (waiters?.delete(waiter) && waiters.size === 0) this.waiting.delete(flow);
  }
}
