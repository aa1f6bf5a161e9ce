import { firstSlots } from "../../calendar/timeline.ts";
import { coverOf } from "../../calendar/timetable.ts";
import { ALL_TIME, within, without } from "../../model/time-range.ts";
import type { Reader } from "../../store/dialect.ts";
import { type LaneLoad, readySlots, slotHistories } from "../../store/queries/slots.ts";
import type { Cursor, Lane } from "../../store/slots/cursor.ts";
import { LIVE, type SlotRow } from "../../store/slots/schema.ts";
import { type Blocker, blockersOf, type Link } from "./dependencies.ts";
import type { Series } from "./series.ts";

/** Bounds the work and the memory of one step. */
const MOST_AT_ONCE = 500;

export interface StepContext {
  read: Reader;
  series: Series;
  links: Link[];
  cursor: Cursor;
  now: number;
  /** The slots that an earlier lane has taken in this step. */
  taken: Set<number>;
}

export interface LaneLimits extends LaneLoad {
  concurrency: number;
  /** Later slots are not due. */
  through: number;
}

export interface LaneResult {
  /** RUNNING rows have yet to get their events. */
  rows: SlotRow[];
  /** How many of them are new to the lane. */
  fresh: number;
  /** What the slots that are left wait for: a running one to end, or only the next step. */
  left?: "room" | "step";
}

interface Candidate {
  slot: number;
  /** Present for a slot that comes back from a wait or for a retry. */
  row?: SlotRow;
}

/** Takes a lane's due slots in order, until it has no more room. A window that has to wait takes none. */
export async function stepLane(context: StepContext, lane: Lane, limits: LaneLimits): Promise<LaneResult> {
  const { read, series, links, taken } = context;
  const newestFirst = series.timetable.kind === "windows" && series.timetable.newestFirst;
  let room = Math.max(0, limits.concurrency - limits.running);
  const count = room === 0 ? 0 : Math.min(MOST_AT_ONCE, room + (lane.stride ?? 0));

  const upcoming = await candidatesOf(context, lane, limits, count + 1, newestFirst);
  const candidates = upcoming.slice(0, count);
  const spokenFor = await slotsSpokenFor(context, lane, candidates);
  const open = candidates.flatMap(({ slot }) => (spokenFor.has(slot) ? [] : [slot]));
  const blockers = await blockersOf(read, series, links, open);

  const result: LaneResult = { rows: [], fresh: 0 };
  let examined = 0;
  let started = 0;
  let lastFresh: number | undefined;
  for (const candidate of candidates) {
    if (room === 0) break;
    const { slot, row } = candidate;
    examined++;
    if (!row) lastFresh = slot;
    if (spokenFor.has(slot) || taken.has(slot)) continue;
    taken.add(slot);
    result.rows.push(nextRow(context, lane, candidate, blockers.get(slot)));
    if (!row) result.fresh++;
    if (blockers.has(slot)) continue;
    room--;
    started++;
  }

  if (examined < upcoming.length) result.left = room > 0 ? "step" : "room";
  if (examined > 0) lane.stride = Math.min(MOST_AT_ONCE, 2 * (examined - started)) || undefined;
  const everything = { from: ALL_TIME.from, to: limits.through };
  if (!result.left) lane.pending = without(lane.pending, everything);
  else if (lastFresh !== undefined) {
    const passed = newestFirst ? { from: lastFresh } : { to: coverOf(series.timetable, lastFresh).to };
    lane.pending = without(lane.pending, { ...everything, ...passed });
  }
  return result;
}

async function candidatesOf(
  { read, series }: StepContext,
  lane: Lane,
  { ready, through }: LaneLimits,
  count: number,
  newestFirst: boolean,
): Promise<Candidate[]> {
  const direction = newestFirst ? -1 : 1;
  const due = within(lane.pending, { from: ALL_TIME.from, to: through });
  const fresh: Candidate[] = firstSlots(series.timetable.slots, due, count, direction).map((slot) => ({ slot }));
  if (ready === null) return fresh;
  const rows = await readySlots(read, { series: series.id, lane: lane.id, count, newestFirst });
  const returning = rows.map((row) => ({ slot: row.slot, row }));
  return [...returning, ...fresh].sort((first, second) => direction * (first.slot - second.slot)).slice(0, count);
}

/** The new candidates that have succeeded, or that are in other hands. */
async function slotsSpokenFor(context: StepContext, lane: Lane, candidates: Candidate[]): Promise<Set<number>> {
  const { read, series, cursor } = context;
  const { sharedThrough = ALL_TIME.from } = cursor;
  const shared = candidates.flatMap(({ slot, row }) => (!row && slot <= sharedThrough ? [slot] : []));
  if (shared.length === 0) return new Set();
  const histories = await slotHistories(read, series.id, shared);

  return new Set(
    shared.filter((slot, index) => {
      const { state, lane: holder, succeededTo } = histories[index] ?? {};
      if (!state) return (succeededTo ?? ALL_TIME.from) >= coverOf(series.timetable, slot).to;
      // A backfill is there to fill such gaps.
      if (state === "FAILED" || state === "CANCELLED") return lane.id === LIVE;
      // The live lane takes over what waits in a backfill, since that may be paused or cancelled.
      return state === "RUNNING" || lane.id !== LIVE || holder === LIVE;
    }),
  );
}

function nextRow(context: StepContext, lane: Lane, { slot, row: earlier }: Candidate, blocker?: Blocker): SlotRow {
  const { series, now } = context;
  const windows = series.timetable.kind === "windows" ? series.timetable : undefined;
  const row = earlier ?? blankRow(series, lane, slot, now);
  if (blocker) {
    const since = row.waitsOn === null ? now : row.since;
    const wakeAt = windows?.dependencyTimeout === undefined ? null : since + windows.dependencyTimeout;
    return { ...row, state: "WAITING", since, wakeAt, waitsOn: blocker.upstream.id, waitsAt: blocker.time };
  }
  return {
    ...row,
    state: "RUNNING",
    attempts: row.attempts + 1,
    since: row.attempts === 0 ? now : row.since,
    retry: windows?.retry ? JSON.stringify(windows.retry) : null,
    waitsOn: null,
    waitsAt: null,
    reason: null,
  };
}

function blankRow({ id, timetable }: Series, lane: Lane, slot: number, now: number): SlotRow {
  const cover = coverOf(timetable, slot);
  return {
    series: id,
    slot,
    windowEnd: timetable.kind === "windows" ? timetable.slots.endOf(slot) : null,
    coverFrom: cover.from,
    coverTo: cover.to,
    state: "READY",
    lane: lane.id,
    rerunAskedAt: null,
    attempts: 0,
    since: now,
    retry: null,
    wakeAt: null,
    waitsOn: null,
    waitsAt: null,
    eventId: null,
    executionId: null,
    reason: null,
  };
}
