import type { Clock } from "../model/clock.ts";
import type { FileStorage } from "../store/files/storage.ts";
import type { WakeJob } from "../store/rules/jobs.ts";
import type { Store } from "../store/store.ts";
import { pruneFiles } from "./prune-files.ts";
import { pruneRows } from "./prune-rows.ts";
import type { RunningJob } from "./running-job.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

export const wakePruning: WakeJob = { kind: "wakeJob", flow: "", id: "prune", jobKind: "prune" };

export interface PruningParts {
  store: Store;
  storage: FileStorage;
  clock: Clock;
  retention: number;
}

interface Plan {
  dueAt: number;
  /** The run before this one found that the clock had leapt. */
  putOff: boolean;
}

/** The job that deletes what has passed its retention. */
export async function runPruning(parts: PruningParts, job: RunningJob): Promise<unknown> {
  const { store, storage, clock, retention } = parts;
  const now = clock.now();
  const sleep = (plan: Plan): Promise<unknown> => job.sleep(plan.dueAt, { payload: JSON.stringify(plan) });
  const interval = Math.max(1000, Math.min(MINUTE, retention / 4));
  const plan: Plan | null = JSON.parse(job.claimed.payload ?? "null");
  if (!plan) return sleep({ dueAt: now + interval, putOff: false });
  if (now < plan.dueAt) return sleep({ ...plan, dueAt: Math.min(plan.dueAt, now + HOUR) });

  // A clock set wrongly far ahead would make all history look old. An hour lets someone put it right.
  const hasLeapt = now - plan.dueAt > (plan.putOff ? 7 * 24 * HOUR : 10 * MINUTE);
  if (hasLeapt) return sleep({ dueAt: now + HOUR, putOff: true });

  const cutoff = now - retention;
  await pruneRows(store.read, job, cutoff, retention);
  await pruneFiles(store.read, storage, job, cutoff);
  return sleep({ dueAt: clock.now() + interval, putOff: false });
}
