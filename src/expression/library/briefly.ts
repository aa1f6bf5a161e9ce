import { cutOffAfter } from "../../model/cut-off.ts";

/** For all such work together in one turn of the event loop. */
const ALLOWANCE_MS = 20;

let spentThisTurn = 0;

/** Runs synchronous work that may take too long for the event loop. Undefined if it had to be cut off, or not begun. */
export function briefly<Result>(work: () => Result): Result | undefined {
  if (spentThisTurn >= ALLOWANCE_MS) return undefined;
  if (spentThisTurn === 0) setImmediate(renewAllowance);
  const start = performance.now();
  try {
    return cutOffAfter(ALLOWANCE_MS, work);
  } finally {
    spentThisTurn += performance.now() - start;
  }
}

function renewAllowance(): void {
  spentThisTurn = 0;
}
