import { firstIdAt } from "../../model/ids.ts";
import { executionLabels, labelRows } from "../labels.ts";
import {
  type ExecutionRow,
  events,
  executions,
  type IdentityRow,
  identities,
  journal,
  type LogRow,
  logs,
  pins,
} from "../schema.ts";
import { HOUR, MINUTE, MINUTES_KEPT } from "../tallies.ts";
import type { Work } from "../work.ts";

/** Deletes those of the listed rows that no live work needs. Its result is their ids. */
interface Prune<Kind> {
  kind: Kind;
  ids: string[];
}

const UNPINNED = "NOT EXISTS (SELECT 1 FROM pins JOIN jobs ON jobs.id = pins.jobId WHERE pins.pinnedId = :id)";

/** Gives the execution `:id` unless it is live or live work needs it. */
export const UNUSED_EXECUTION = `SELECT id, particulars FROM executions
  WHERE id = :id AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = :id) AND ${UNPINNED}`;

export async function pruneExecutions(changes: Prune<"pruneExecutions">[], work: Work): Promise<string[][]> {
  const { transaction } = work;
  return removeUnused<Pick<ExecutionRow, "id" | "particulars">>(changes, UNUSED_EXECUTION, work, async (rows) => {
    await transaction.remove(executionLabels, labelRows(rows));
    const owned = rows.map(({ id }) => ({ executionId: id }));
    await transaction.remove(journal, owned, ["executionId"]);
    await transaction.remove(logs, owned, ["executionId"]);
    await transaction.remove(executions, rows);
  });
}

export async function pruneEvents(changes: Prune<"pruneEvents">[], work: Work): Promise<string[][]> {
  const unused = `SELECT id FROM events
    WHERE id = :id AND outcome <> 'HELD' AND (outcome <> 'BATCHED' OR executionId IS NOT NULL) AND ${UNPINNED}
    AND (outcome = 'DUPLICATE' OR NOT EXISTS (SELECT 1 FROM executions WHERE executions.id = events.executionId))`;
  return removeUnused(changes, unused, work, (rows) => work.transaction.remove(events, rows));
}

async function removeUnused<Row extends { id: string }>(
  changes: Prune<string>[],
  unusedQuery: string,
  work: Work,
  remove: (rows: Row[]) => Promise<void>,
): Promise<string[][]> {
  await work.flush();
  const listed = changes.flatMap(({ ids }) => ids.map((id) => ({ id })));
  const rows = await work.transaction.queryEach<Row>(unusedQuery, listed);
  await remove(rows);
  await work.transaction.remove(
    pins,
    rows.map(({ id }) => ({ pinnedId: id })),
    ["pinnedId"],
  );
  const removed = new Set(rows.map(({ id }) => id));
  return changes.map(({ ids }) => ids.filter((id) => removed.has(id)));
}

export interface PruneIdentities {
  kind: "pruneIdentities";
  keys: string[];
}

/** Deletes those of the listed identities that have had their time, save those of work still to do. */
export async function pruneIdentities(changes: PruneIdentities[], { transaction, now }: Work): Promise<undefined> {
  const expired = await transaction.queryEach<Pick<IdentityRow, "key">>(
    `SELECT key FROM identities WHERE key = :key AND keepUntil < :now
     AND NOT EXISTS (SELECT 1 FROM events WHERE events.id = identities.eventId)
     AND NOT EXISTS (SELECT 1 FROM jobs WHERE jobs.id = identities.executionId) ${transaction.skipLocked}`,
    changes.flatMap(({ keys }) => keys.map((key) => ({ key, now }))),
  );
  await transaction.remove(identities, expired);
}

export interface PruneRecords {
  kind: "pruneRecords";
  before: number;
}

const EXPIRED_SPANS = `DELETE FROM serial_spans WHERE keepUntil < :now AND NOT EXISTS (
  SELECT 1 FROM events WHERE id >= firstParcel AND id <= lastParcel AND outcome = 'BATCHED' AND executionId IS NULL)`;

/** Deletes old tallies, expired keys, and old records of who changed what. */
export async function pruneRecords(changes: PruneRecords[], { transaction, now }: Work): Promise<undefined> {
  for (const { before } of changes) {
    const oldTallies = "DELETE FROM tallies WHERE span = :span AND start < :start";
    await transaction.execute(oldTallies, { span: MINUTE, start: Math.max(before - MINUTE, now - MINUTES_KEPT) });
    await transaction.execute(oldTallies, { span: HOUR, start: before - HOUR });
    await transaction.execute("DELETE FROM key_values WHERE expiresAt IS NOT NULL AND expiresAt <= :now", { now });
    await transaction.execute(EXPIRED_SPANS, { now });
    await transaction.execute("DELETE FROM audit WHERE id < :id", { id: firstIdAt(before) });
  }
}

/** Shrinks the store by one step. Its result is false once there is no more to gain. */
export async function reclaimSpace(changes: { kind: "reclaimSpace" }[], { transaction }: Work): Promise<boolean[]> {
  const reclaimed = await transaction.reclaimSpace();
  return changes.map(() => reclaimed);
}

/** Replaces chunks of logs with what a purge has left of them. */
export async function rewriteLogs(
  changes: { kind: "rewriteLogs"; chunks: LogRow[] }[],
  { transaction }: Work,
): Promise<undefined> {
  const chunks = changes.flatMap(({ chunks }) => chunks);
  const isEmpty = ({ lines }: LogRow): boolean => lines === "[]";
  await transaction.remove(logs, chunks.filter(isEmpty));
  await transaction.update(
    logs,
    ["lines"],
    chunks.filter((chunk) => !isEmpty(chunk)),
  );
}
