import { setTimeout as pause } from "node:timers/promises";
import { isStoreDown } from "../store/store.ts";
import type { Execution } from "./execution.ts";
import { HandedOver } from "./waits.ts";

/** Keeps an execution from coming straight back to a store that takes writes but fails its reads. */
const AFTER_OUTAGE_MS = 1000;

/**
 * Await this before an error fails anything. If the error is the service's own trouble, it never resolves: the branch
 * stops here, and the execution's next claim goes on from its journal.
 */
export async function handOverIfOurs(execution: Execution, error: unknown): Promise<void> {
  if (execution.abandoned || error instanceof HandedOver) return execution.waits.handOver();
  if (!isStoreDown(error)) return;
  execution.log("WARN", "The store did not answer, so this step will run again.");
  await execution.waits.busy(pause(AFTER_OUTAGE_MS));
  return execution.waits.handOver();
}
