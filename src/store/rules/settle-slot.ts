import { type FlowKey, nextAttemptAt } from "../../model/execution.ts";
import { type FinalState, succeeded } from "../../model/states.ts";
import type { JobRow } from "../schema.ts";
import type { Cursor } from "../slots/cursor.ts";
import { LIVE, type SlotRow, slots } from "../slots/schema.ts";
import { addSuccesses, releaseWaiters, type SeriesRange } from "../slots/successes.ts";
import type { Work } from "../work.ts";

export interface SlotExecution extends Pick<SlotRow, "series" | "slot" | "windowEnd"> {
  flow: FlowKey;
  eventId: string;
  executionId: string;
}

/** An execution of a slot has ended: its first, or a restart or replay of any of its events. */
export interface SettleSlot extends Omit<SlotExecution, "executionId"> {
  kind: "settleSlot";
  /** Null when its batch could not start. */
  executionId: string | null;
  state: FinalState;
}

/** An execution of a slot that had ended badly has been restarted, or its event replayed or batched. */
export interface ReopenSlot extends SlotExecution {
  kind: "reopenSlot";
  /** The slot's own event, when the one that runs is its batch. */
  memberId?: string;
}

const keyOf = ({ series, slot }: Pick<SlotRow, "series" | "slot">): string => `${slot} ${series}`;

export async function settleSlot(changes: SettleSlot[], work: Work): Promise<undefined> {
  const { transaction } = work;
  const rows = new Map((await transaction.find(slots, changes)).map((row) => [keyOf(row), row]));
  const done = new Set<SlotRow>();
  const unsettled = new Set<SlotRow>();

  for (const change of changes) {
    const row = rows.get(keyOf(change));
    // Without a row it has succeeded before, or is to run anew. With another end, the windows were edited since.
    if (!row || row.windowEnd !== change.windowEnd) continue;
    const isAwaited = row.state === "RUNNING" && row.eventId === change.eventId;
    if (succeeded(change.state) && row.rerunAskedAt === null) done.add(row);
    else if (isAwaited) unsettled.add(Object.assign(row, setback(row, change, work.now)));
  }

  await transaction.insert(slots, [...unsettled], "replace");
  await succeed([...done], work);

  const returning = [...unsettled].filter(({ state }) => state === "READY" || state === "RETRYING");
  await callCursors(returning, work, () => true);
  await callCursors([...done, ...unsettled], work, isWatching);
}

export async function reopenSlot(changes: ReopenSlot[], { transaction, jobs }: Work): Promise<undefined> {
  const rows = new Map((await transaction.find(slots, changes)).map((row) => [keyOf(row), row]));
  await jobs.load(changes.map(({ executionId }) => executionId));
  const reopened = changes.flatMap((change) => {
    const { eventId, executionId, windowEnd } = change;
    const row = rows.get(keyOf(change));
    const isSetBack = row?.state === "FAILED" || row?.state === "CANCELLED" || row?.state === "RETRYING";
    // A restart that came too late has no job, and so no end that would settle the slot again.
    if (!row || row.windowEnd !== windowEnd || !jobs.get(executionId)) return [];
    if (row.eventId === change.memberId) return Object.assign(row, { eventId, executionId });
    if (!isSetBack) return [];
    const retry = row.state === "RETRYING" ? row.retry : null;
    return Object.assign(row, { state: "RUNNING", eventId, executionId, retry, wakeAt: null, reason: null });
  });
  await transaction.insert(slots, reopened, "replace");
}

export async function callCursors(rows: SlotRow[], { jobs }: Work, wanted: (job: JobRow) => boolean): Promise<void> {
  const ids = [...new Set(rows.map(({ series }) => series))];
  await jobs.load(ids);
  for (const job of ids.flatMap((id) => jobs.get(id) ?? [])) if (wanted(job)) jobs.call(job);
}

/** A cursor in mid-step may have counted a slot as running, and not yet have said that it is watching. */
export function isWatching({ status, payload }: JobRow): boolean {
  const cursor: Partial<Cursor> = JSON.parse(payload ?? "{}");
  return status === "running" || cursor.watching === true;
}

/** Turns these slots' rows into successes. */
export async function succeed(rows: SlotRow[], work: Work): Promise<void> {
  const coverOf = ({ series, coverFrom, coverTo }: SlotRow): SeriesRange => ({ series, from: coverFrom, to: coverTo });
  await work.transaction.remove(slots, rows);
  await addSuccesses(rows.map(coverOf), work);
  await releaseWaiters(rows.filter(({ windowEnd }) => windowEnd !== null).map(coverOf), work);
}

function setback(row: SlotRow, { state, executionId }: SettleSlot, now: number): Partial<SlotRow> {
  if (row.rerunAskedAt !== null) return { state: "READY", lane: LIVE, rerunAskedAt: null, attempts: 0, since: now };
  const reason = executionId === null ? "Its batch did not run." : `Its execution ended as ${state}.`;
  const ended = { executionId, reason };
  if (state !== "FAILED") return { ...ended, state: "CANCELLED" };
  const history = { attempts: row.attempts, firstStartedAt: row.since, now };
  const wakeAt = row.retry === null ? undefined : nextAttemptAt(JSON.parse(row.retry), history);
  return wakeAt === undefined ? { ...ended, state: "FAILED" } : { ...ended, state: "RETRYING", wakeAt };
}
