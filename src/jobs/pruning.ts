import type { Clock } from "../model/clock.ts";
import type { FileOwner } from "../model/file-uri.ts";
import { firstIdAt } from "../model/ids.ts";
import { type FileStorage, isShelf, ownerFolder, SHELF_WIDTH } from "../store/files/storage.ts";
import type { WakeJob } from "../store/rules/jobs.ts";
import type { Store } from "../store/store.ts";
import type { RunningJob } from "./running-job.ts";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
/** Small, so that events never wait long behind a delete. */
const AT_ONCE = 500;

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
  const now = parts.clock.now();
  const sleep = (plan: Plan): Promise<unknown> => job.sleep(plan.dueAt, { payload: JSON.stringify(plan) });
  const interval = Math.max(1000, Math.min(MINUTE, parts.retention / 4));
  const plan: Plan | null = JSON.parse(job.claimed.payload ?? "null");
  if (!plan) return sleep({ dueAt: now + interval, putOff: false });
  if (now < plan.dueAt) return sleep({ ...plan, dueAt: Math.min(plan.dueAt, now + HOUR) });

  // A clock set wrongly far ahead would make all history look old. An hour lets someone put it right.
  const hasLeapt = now - plan.dueAt > (plan.putOff ? 7 * 24 * HOUR : 10 * MINUTE);
  if (hasLeapt) return sleep({ dueAt: now + HOUR, putOff: true });

  const cutoff = now - parts.retention;
  await pruneRows(parts, job, "executions", cutoff);
  await pruneRows(parts, job, "events", cutoff);
  while (!job.interruption && (await job.commit({ kind: "pruneIdentities", count: AT_ONCE })) === AT_ONCE);
  await job.commit({ kind: "pruneRecords", before: cutoff });
  await pruneFiles(parts, job, "executions", cutoff);
  await pruneFiles(parts, job, "events", cutoff);
  return sleep({ dueAt: parts.clock.now() + interval, putOff: false });
}

async function pruneRows(
  { store }: PruningParts,
  job: RunningJob,
  table: FileOwner["kind"],
  cutoff: number,
): Promise<void> {
  const ended = table === "executions" ? "AND endedAt < :cutoff" : "";
  const sql = `SELECT id FROM ${table} WHERE id > :after AND id < :before ${ended} ORDER BY id LIMIT ${AT_ONCE}`;
  let after = "";
  while (!job.interruption) {
    const ids = (await store.read.query<{ id: string }>(sql, { after, before: firstIdAt(cutoff), cutoff })).map(
      ({ id }) => id,
    );
    if (ids.length === 0) return;
    await job.commit({ kind: table === "executions" ? "pruneExecutions" : "pruneEvents", ids });
    after = ids.at(-1) ?? "";
  }
}

/** Goes by the folders, not the rows, and so also finds the files of an event that was never stored. */
async function pruneFiles(
  { store, storage }: PruningParts,
  job: RunningJob,
  kind: FileOwner["kind"],
  cutoff: number,
): Promise<void> {
  const before = firstIdAt(cutoff);
  for await (const shelf of storage.folders(kind)) {
    if (shelf > before.slice(0, SHELF_WIDTH) || job.interruption) return;
    // --storage may name a place that also holds folders of the user's own.
    if (!isShelf(shelf)) continue;
    const owners: string[] = [];
    for await (const owner of storage.folders(`${kind}/${shelf}`)) owners.push(owner);
    const old = owners.filter((id) => id.startsWith(shelf) && id < before).map((id) => ({ id }));
    const kept = await store.read.queryEach<{ id: string }>(`SELECT id FROM ${kind} WHERE id = :id`, old);
    const keptIds = new Set(kept.map(({ id }) => id));
    for (const { id } of old) if (!keptIds.has(id)) await storage.removeFolder(ownerFolder({ kind, id }));
    if (owners.length === 0 && shelf < before.slice(0, SHELF_WIDTH)) await storage.removeFolder(`${kind}/${shelf}`);
  }
}
