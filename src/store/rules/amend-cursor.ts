import type { FlowKey } from "../../model/execution.ts";
import { merged, type TimeRange, without } from "../../model/time-range.ts";
import { type Backfill, CURSOR_JOB, type Cursor, isUnderWay } from "../slots/cursor.ts";
import { removeSuccesses } from "../slots/successes.ts";
import type { Work } from "../work.ts";

/** Slots by their times, with the time that they answer for. */
export interface SlotSpan {
  range: TimeRange;
  cover: TimeRange;
}

export type Amendment =
  | { action: "backfill"; backfill: Backfill; rerun: SlotSpan[] }
  | { action: "steer"; backfillId: string; status: "RUNNING" | "PAUSED" | "CANCELLED" }
  | ({ action: "rerun" } & SlotSpan)
  | { action: "cancel"; range: TimeRange };

/** A user's order to a cursor. It takes the job from whoever runs it, so that no step in flight can overwrite it. */
export interface AmendCursor {
  kind: "amendCursor";
  flow: FlowKey;
  /** The flows that it depends on, whose commits also write its waiting windows. */
  otherFlows: FlowKey[];
  series: string;
  /** For a cursor that has not taken its first step. */
  initial: Cursor;
  amendment: Amendment;
}

const IN_RANGE = "series = :series AND slot BETWEEN :from AND :to";
const YET_TO_RUN = "state IN ('WAITING', 'READY', 'RETRYING')";
/** Its event was held by a pause that came in the same instant, and may never get an execution. */
const NEVER_STARTED = "state = 'RUNNING' AND executionId IS NULL";

export async function amendCursor(changes: AmendCursor[], work: Work): Promise<undefined> {
  const { jobs } = work;
  await jobs.load(changes.map(({ series }) => series));
  for (const change of changes) {
    const { series, flow, initial } = change;
    const job = jobs.get(series) ?? jobs.add({ id: series, kind: CURSOR_JOB, flow });
    const cursor: Cursor = job.payload === null ? initial : JSON.parse(job.payload);
    await apply(change, cursor, work);
    job.payload = JSON.stringify(cursor);
    jobs.move(job, "ready");
  }
}

async function apply({ series, amendment }: AmendCursor, cursor: Cursor, work: Work): Promise<void> {
  const { transaction } = work;
  const share = ({ to }: TimeRange): void => {
    cursor.sharedThrough = Math.max(to, cursor.sharedThrough ?? to);
  };

  switch (amendment.action) {
    case "backfill": {
      const { backfill, rerun } = amendment;
      cursor.backfills.push(backfill);
      share(backfill.range);
      for (const span of rerun) await setBack(series, span, work);
      return;
    }
    case "rerun":
      cursor.live.pending = merged([...cursor.live.pending, amendment.range]);
      share(amendment.range);
      await setBack(series, amendment, work);
      return;
    case "cancel": {
      const inRange = { series, ...amendment.range };
      for (const lane of [cursor.live, ...cursor.backfills]) lane.pending = without(lane.pending, amendment.range);
      await transaction.execute(`DELETE FROM slots WHERE ${IN_RANGE} AND (${YET_TO_RUN} OR ${NEVER_STARTED})`, inRange);
      await transaction.execute(`UPDATE slots SET retry = NULL, rerunAskedAt = NULL WHERE ${IN_RANGE}`, inRange);
      return;
    }
    case "steer": {
      const backfill = cursor.backfills.find(({ id }) => id === amendment.backfillId);
      if (!backfill || !isUnderWay(backfill)) return;
      backfill.status = amendment.status;
      if (amendment.status === "CANCELLED") await abandon(series, backfill, work);
    }
  }
}

/** Forgets how these slots ended. Those that are running will run once more, and the rest were going to anyway. */
async function setBack(series: string, { range, cover }: SlotSpan, work: Work): Promise<void> {
  const { transaction, now } = work;
  const inRange = { series, ...range };
  await removeSuccesses([{ series, ...cover }], work);
  await transaction.execute(`DELETE FROM slots WHERE ${IN_RANGE} AND state IN ('FAILED', 'CANCELLED')`, inRange);
  await transaction.execute(`UPDATE slots SET rerunAskedAt = :now WHERE ${IN_RANGE} AND state = 'RUNNING'`, {
    ...inRange,
    now,
  });
}

async function abandon(series: string, backfill: Backfill, { transaction, now }: Work): Promise<void> {
  const own = { series, lane: backfill.id };
  const ownRows = "series = :series AND lane = :lane";
  backfill.taken -= await transaction.execute(`DELETE FROM slots WHERE ${ownRows} AND ${YET_TO_RUN}`, own);
  backfill.pending = [];
  backfill.endedAt = now;
  await transaction.execute(`UPDATE slots SET retry = NULL WHERE ${ownRows}`, own);
}
