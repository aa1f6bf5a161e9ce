import { setTimeout as sleep } from "node:timers/promises";
import type { Ledger } from "./ledger.ts";

const RETRY_MS = 150;

export interface Attempt {
  lane: number;
  /** How many failed before it. */
  failures: number;
}

/** Delivers items in order, a few at a time, as a careful sender does: again and again until `deliver` does not throw. */
export function outbox<Item>(
  ledger: Ledger,
  lanes: number,
  deliver: (item: Item, attempt: Attempt) => Promise<void>,
): (items: Item[]) => void {
  const queue: Item[] = [];
  const idleLanes = Array.from({ length: lanes }, (_, lane) => lane);

  async function insist(item: Item, lane: number): Promise<void> {
    for (let failures = 0; !ledger.isClosed; failures++) {
      try {
        return await deliver(item, { lane, failures });
      } catch {
        await sleep(RETRY_MS);
      }
    }
  }

  async function work(lane: number): Promise<void> {
    for (let item = queue.shift(); item !== undefined; item = queue.shift()) {
      await insist(item, lane);
      ledger.unsent--;
    }
    idleLanes.push(lane);
  }

  return (items) => {
    ledger.unsent += items.length;
    queue.push(...items);
    for (const lane of idleLanes.splice(0)) void work(lane);
  };
}
