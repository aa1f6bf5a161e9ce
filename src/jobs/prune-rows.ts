import { setTimeout as pause } from "node:timers/promises";
import { firstIdAt, timeOfId } from "../model/ids.ts";
import type { Reader } from "../store/dialect.ts";
import { firstWithin } from "../store/pages.ts";
import type { RunningJob } from "./running-job.ts";

/** Small, so that events never wait long behind a delete. */
const AT_ONCE = 250;
const BYTES_AT_ONCE = 32 * 1024 * 1024;

/** While there is a backlog, pruning rests this many times as long as it works. */
const REST = 9;
const LONGEST_REST_MS = 1000;

/** Deletes the next few rows from before `until`, and gives the time that it has got to: `until` if none are left. */
type Sweep = (until: number) => Promise<number>;

/** Walks through history from its oldest end up to `cutoff`, and then gives the space back. */
export async function pruneRows(read: Reader, job: RunningJob, cutoff: number, retention: number): Promise<void> {
  // An execution keeps its event, and an event its identities, so each sweep goes only as far as the one before it.
  const sweeps = [
    sweepHistory(read, job, "executions", cutoff),
    sweepHistory(read, job, "events", cutoff),
    sweepIdentities(read, job, retention),
  ];
  let reached = -Infinity;
  while (reached < cutoff && !job.interruption) {
    const began = performance.now();
    let until = cutoff;
    for (const sweep of sweeps) until = await sweep(until);
    if (until < cutoff) await rest(performance.now() - began, until - reached);
    reached = until;
  }

  await job.commit({ kind: "pruneRecords", before: cutoff });
  while (!job.interruption) {
    const began = performance.now();
    if (!(await job.commit({ kind: "reclaimSpace" }))) return;
    await rest(performance.now() - began, Infinity);
  }
}

/** Leaves the store to events, but never for so long that history is pruned at less than twice the pace it was made. */
async function rest(workedMs: number, historyMs: number): Promise<void> {
  const restMs = Math.min(REST * workedMs, historyMs / 2 - workedMs, LONGEST_REST_MS);
  if (restMs > 0) await pause(restMs);
}

const HISTORY = {
  executions: { kind: "pruneExecutions", content: "lastEntries", condition: "AND endedAt < :cutoff" },
  events: { kind: "pruneEvents", content: "data", condition: "" },
} as const;

function sweepHistory(read: Reader, job: RunningJob, table: keyof typeof HISTORY, cutoff: number): Sweep {
  const { kind, content, condition } = HISTORY[table];
  const sql = `SELECT id, coalesce(octet_length(${content}), 0) AS size FROM ${table}
    WHERE id > :after AND id < :before ${condition} ORDER BY id LIMIT ${AT_ONCE}`;
  let after = "";
  return async (until) => {
    const rows = await read.query<{ id: string; size: number }>(sql, { after, before: firstIdAt(until), cutoff });
    const ids = firstWithin(rows, BYTES_AT_ONCE).map(({ id }) => id);
    after = ids.at(-1) ?? after;
    if (ids.length > 0) await job.commit({ kind, ids });
    return ids.length === rows.length && rows.length < AT_ONCE ? until : timeOfId(after);
  };
}

function sweepIdentities(read: Reader, job: RunningJob, retention: number): Sweep {
  const sql = `SELECT key, keepUntil FROM identities
    WHERE keepUntil IS NOT NULL AND (keepUntil, key) > (:keepUntil, :key) AND keepUntil < :before
    ORDER BY keepUntil, key LIMIT ${AT_ONCE}`;
  let after = { key: "", keepUntil: 0 };
  return async (until) => {
    const rows = await read.query<typeof after>(sql, { ...after, before: until + retention });
    after = rows.at(-1) ?? after;
    if (rows.length > 0) await job.commit({ kind: "pruneIdentities", keys: rows.map(({ key }) => key) });
    return rows.length < AT_ONCE ? until : after.keepUntil - retention;
  };
}
