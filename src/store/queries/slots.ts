import type { FlowKey } from "../../model/execution.ts";
import type { TimeRange } from "../../model/time-range.ts";
import type { Reader } from "../dialect.ts";
import type { TriggerRef } from "../rules/triggers.ts";
import type { Cursor } from "../slots/cursor.ts";
import { LIVE, type SlotRow, type SlotState, type SuccessRow } from "../slots/schema.ts";
import { SUCCEEDED_TO, SUCCESSES_NEAR } from "../slots/successes.ts";

export interface LaneLoad {
  running: number;
  /** The earliest READY slot, if there is one. */
  ready: number | null;
}

/** What a cursor has to know before each step. The counts are the live lane's. */
export interface CursorLoad extends LaneLoad {
  pausedBecause: string | null;
  wakeAt: number | null;
}

const inLane = (state: SlotState): string =>
  `FROM slots WHERE series = :series AND lane = :lane AND state = '${state}'`;
const LANE_LOAD = `(SELECT count(*) ${inLane("RUNNING")}) AS running, (SELECT min(slot) ${inLane("READY")}) AS ready`;

export function cursorLoads(read: Reader, cursors: (TriggerRef & { series: string })[]): Promise<CursorLoad[]> {
  return read.queryEach(
    `SELECT ${LANE_LOAD},
       (SELECT pausedBecause FROM triggers WHERE flow = :flow AND triggerId = :triggerId) AS pausedBecause,
       (SELECT min(wakeAt) FROM slots WHERE series = :series AND wakeAt IS NOT NULL) AS wakeAt`,
    cursors.map(({ flow, triggerId, series }) => ({ flow, triggerId, series, lane: LIVE })),
  );
}

export interface BackfillLoad extends LaneLoad {
  /** One of its slots that waits for a dependency or a retry, if there is one. */
  delayed: number | null;
}

export function backfillLoads(read: Reader, series: string, lanes: string[]): Promise<BackfillLoad[]> {
  const firsts = [inLane("WAITING"), inLane("RETRYING")].map((rows) => `(SELECT min(slot) ${rows})`);
  return read.queryEach(
    `SELECT ${LANE_LOAD}, coalesce(${firsts.join(", ")}) AS delayed`,
    lanes.map((lane) => ({ series, lane })),
  );
}

export function readySlots(
  read: Reader,
  { series, lane, count, newestFirst }: { series: string; lane: string; count: number; newestFirst: boolean },
): Promise<SlotRow[]> {
  const order = newestFirst ? "DESC" : "ASC";
  return read.query(`SELECT * ${inLane("READY")} ORDER BY slot ${order} LIMIT :count`, { series, lane, count });
}

export interface SlotHistory {
  state: SlotState | null;
  lane: string | null;
  /** Where the last success to begin by the slot ends. */
  succeededTo: number | null;
}

// One statement, so that a slot which succeeds meanwhile is seen either as running or as succeeded.
export function slotHistories(read: Reader, series: string, times: number[]): Promise<SlotHistory[]> {
  const row = "FROM slots WHERE series = :series AND slot = :time";
  return read.queryEach(
    `SELECT (SELECT state ${row}) AS state, (SELECT lane ${row}) AS lane, ${SUCCEEDED_TO} AS succeededTo`,
    times.map((time) => ({ series, time })),
  );
}

export async function findCursor(read: Reader, series: string): Promise<Cursor | undefined> {
  const [job] = await read.query<{ payload: string | null }>("SELECT payload FROM jobs WHERE id = :series", { series });
  return job?.payload ? JSON.parse(job.payload) : undefined;
}

export async function successesNear(read: Reader, series: string, { from, to }: TimeRange): Promise<TimeRange[]> {
  const rows = await read.query<SuccessRow>(SUCCESSES_NEAR, { series, from, to });
  return rows.map(({ fromTime, toTime }) => ({ from: fromTime, to: toTime }));
}

export function findSlots(read: Reader, series: string, times: number[]): Promise<SlotRow[]> {
  const sql = "SELECT * FROM slots WHERE series = :series AND slot = :slot";
  return read.queryEach(
    sql,
    times.map((slot) => ({ series, slot })),
  );
}

/** The executions that have yet to end, of the events whose subjects lie from `first` to `last`. */
export async function liveExecutionsAbout(read: Reader, flow: FlowKey, first: string, last: string): Promise<string[]> {
  const rows = await read.query<{ id: string }>(
    `SELECT id FROM jobs WHERE flow = :flow AND kind = 'execution' AND (
       SELECT subject FROM events WHERE events.id = (SELECT eventId FROM executions WHERE executions.id = jobs.id)
     ) BETWEEN :first AND :last`,
    { flow, first, last },
  );
  return rows.map(({ id }) => id);
}

export async function slotExecutions(read: Reader, series: string, { from, to }: TimeRange): Promise<string[]> {
  const rows = await read.query<{ executionId: string }>(
    `SELECT DISTINCT executionId FROM slots
     WHERE series = :series AND slot BETWEEN :from AND :to AND state = 'RUNNING' AND executionId IS NOT NULL`,
    { series, from, to },
  );
  return rows.map(({ executionId }) => executionId);
}

export function slotStates(
  read: Reader,
  series: string,
  { from, to }: TimeRange,
): Promise<Pick<SlotRow, "slot" | "state">[]> {
  const sql = "SELECT slot, state FROM slots WHERE series = :series AND slot BETWEEN :from AND :to ORDER BY slot";
  return read.query(sql, { series, from, to });
}

export async function countLane(
  read: Reader,
  series: string,
  lane: string,
): Promise<Partial<Record<SlotState, number>>> {
  const rows = await read.query<{ state: SlotState; count: number }>(
    "SELECT state, count(*) AS count FROM slots WHERE series = :series AND lane = :lane GROUP BY state",
    { series, lane },
  );
  return Object.fromEntries(rows.map(({ state, count }) => [state, count]));
}

/** For each subject, the execution of its newest event, while that is kept. */
export async function latestExecutions(read: Reader, subjects: string[]): Promise<(string | null)[]> {
  const newest =
    "SELECT executionId FROM events WHERE subject IS NOT NULL AND subject = :subject ORDER BY id DESC LIMIT 1";
  const rows = await read.queryEach<{ executionId: string | null }>(
    `SELECT (${newest}) AS executionId`,
    subjects.map((subject) => ({ subject })),
  );
  return rows.map(({ executionId }) => executionId);
}
