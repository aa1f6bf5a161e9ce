import { firstSlots } from "../../calendar/timeline.ts";
import { countSlots, dueThrough, slotsCoveredBy, snapped } from "../../calendar/timetable.ts";
import { sealSecrets } from "../../flow/inputs/secrets.ts";
import { type BatchMember, batchJson } from "../../model/batch.ts";
import type { Labels } from "../../model/execution.ts";
import { newId } from "../../model/ids.ts";
import { toJson } from "../../model/json.ts";
import { TriplineError } from "../../model/problem.ts";
import { gapsIn, type TimeRange } from "../../model/time-range.ts";
import type { Data } from "../../model/value.ts";
import { countLane, slotStates, successesNear } from "../../store/queries/slots.ts";
import { type Backfill, isUnderWay } from "../../store/slots/cursor.ts";
import type { IntakeParts } from "../parts.ts";
import { planStoredEvent } from "../plan-stored-event.ts";
import { type SeriesRanges, withDownstream } from "./downstream.ts";
import { amend, cursorOf, spanOf } from "./orders.ts";
import type { Series } from "./series.ts";
import { conditionsHold, slotData } from "./slot-events.ts";

/** Windows are counted by arithmetic, but a schedule's times one by one. */
const MOST_SCHEDULE_SLOTS = 1_000_000;
/** A plan lists this many slots, and tries the conditions on them. */
const MOST_LISTED = 10_000;
const MOST_UNDER_WAY = 20;

export interface BackfillRequest {
  range: TimeRange;
  rerun: boolean;
  downstream: boolean;
  concurrency: number;
  inputs?: Data;
  labels?: Labels;
}

/** What a backfill would do to one trigger. */
export interface BackfillPlan extends SeriesRanges {
  rerun: boolean;
  /** The slots that it takes, of which `filtered` are known not to pass the trigger's conditions. */
  total: number;
  filtered: number;
  /** The slots in its range that it leaves alone. */
  succeeded: number;
  underWay: number;
  /** The first of those that will run. */
  slots: number[];
}

/** The plan for the trigger itself comes first. Throws a TriplineError if no slot in the range is due. */
export async function planBackfill(
  parts: IntakeParts,
  series: Series,
  request: BackfillRequest,
): Promise<BackfillPlan[]> {
  const { timetable } = series;
  const { from, to } = request.range;
  const range = snapped(timetable, { from, to: Math.min(to, dueThrough(timetable, parts.host.clock.now())) });
  if (!range) {
    throw new TriplineError("backfill.nothing-due", {
      problem: `The trigger has no time from ${timetable.zone.format(from)} to ${timetable.zone.format(to)} that is due.`,
      fix: `A backfill covers the past. The trigger is set to: ${timetable.inWords()}.`,
    });
  }
  const own = await planFor(parts, { series, ranges: [range] }, request.rerun);
  if (!request.downstream || (own.total === 0 && !request.rerun)) return [own];

  const [extended, ...others] = await withDownstream(parts, series, range);
  const later = extended?.ranges.flatMap((each) =>
    gapsIn(each, [range]).flatMap((gap) => snapped(timetable, gap) ?? []),
  );
  const dependents = later?.length ? [{ series, ranges: later }, ...others] : others;
  return [own, ...(await Promise.all(dependents.map((dependent) => planFor(parts, dependent, true))))];
}

/** Starts them all in one transaction, so that no dependent window runs before its upstream has been set back. */
export async function startBackfills(
  parts: IntakeParts,
  plans: BackfillPlan[],
  request: BackfillRequest,
): Promise<Backfill[]> {
  const now = parts.host.clock.now();
  const [first] = plans;
  if (!first) return [];
  parts.checkRoom();
  await refuseTooMany(parts, first.series);
  await refuseBadInputs(parts, first, request);
  const { flow } = first.series;
  const inputs = request.inputs && sealSecrets(request.inputs, flow.secrets.inputs, parts.surroundings.functions(flow));

  const started = plans.map(({ series, ranges, total, rerun }) => {
    const backfill: Backfill = {
      id: newId(now),
      status: "RUNNING",
      pending: ranges,
      range: { from: ranges[0]?.from ?? 0, to: ranges.at(-1)?.to ?? 0 },
      concurrency: request.concurrency,
      inputs: inputs && series.id === first.series.id ? toJson(inputs) : undefined,
      labels: request.labels,
      total,
      taken: 0,
      createdAt: now,
    };
    const spans = rerun ? ranges.map((range) => spanOf(series.timetable, range)) : [];
    return { backfill, change: amend(parts, series, { action: "backfill", backfill, rerun: spans }) };
  });
  await parts.store.commitAll(started.map(({ change }) => change));
  return started.map(({ backfill }) => backfill);
}

export interface Progress {
  total: number;
  /** Those that have ended, however they did. */
  done: number;
  failed: number;
  running: number;
  /** For a dependency or a retry. */
  waiting: number;
}

export async function progressOf({ store }: IntakeParts, series: Series, backfill: Backfill): Promise<Progress> {
  const counts = await countLane(store.read, series.id, backfill.id);
  const { RUNNING = 0, READY = 0, WAITING = 0, RETRYING = 0, FAILED = 0, CANCELLED = 0 } = counts;
  const waiting = READY + WAITING + RETRYING;
  return {
    // The trigger itself may have run some of its slots meanwhile.
    total: backfill.status === "FINISHED" ? backfill.taken : Math.max(backfill.total, backfill.taken),
    done: Math.max(0, backfill.taken - RUNNING - waiting),
    failed: FAILED + CANCELLED,
    running: RUNNING,
    waiting,
  };
}

async function planFor(parts: IntakeParts, { series, ranges }: SeriesRanges, rerun: boolean): Promise<BackfillPlan> {
  const { timetable } = series;
  const { read } = parts.store;
  const inRange = countSlots(timetable, ranges, MOST_SCHEDULE_SLOTS + 1);
  if (timetable.kind === "schedule" && inRange > MOST_SCHEDULE_SLOTS) {
    throw new TriplineError("backfill.too-large", {
      problem: `The range holds more than ${MOST_SCHEDULE_SLOTS.toLocaleString("en")} of the schedule's times.`,
      fix: "Backfill it in parts.",
    });
  }

  const gaps: TimeRange[][] = [];
  let underWay = 0;
  for (const range of ranges) {
    const rows = await slotStates(read, series.id, range);
    const open = rows.filter(({ state }) => state !== "FAILED" && state !== "CANCELLED");
    const successes = rerun ? [] : await successesNear(read, series.id, range);
    const skipped = [
      ...successes.map((each) => slotsCoveredBy(timetable, each)),
      ...open.map(({ slot }) => ({ from: slot, to: slot })),
    ];
    gaps.push(gapsIn(range, skipped));
    underWay += open.length;
  }

  const total = countSlots(timetable, gaps.flat(), MOST_SCHEDULE_SLOTS);
  const listed = firstSlots(timetable.slots, gaps.flat(), MOST_LISTED);
  const slots: number[] = [];
  for (const slot of listed) if (await conditionsHold(parts.surroundings, series, slot)) slots.push(slot);
  const succeeded = Math.max(0, inRange - total - underWay);
  return { series, ranges, rerun, total, filtered: listed.length - slots.length, succeeded, underWay, slots };
}

async function refuseTooMany(parts: IntakeParts, series: Series): Promise<void> {
  const { backfills } = await cursorOf(parts, series);
  if (backfills.filter(isUnderWay).length < MOST_UNDER_WAY) return;
  throw new TriplineError("backfill.too-many", {
    kind: "conflict",
    problem: `The trigger already has ${MOST_UNDER_WAY} backfills under way.`,
    fix: "Wait for one to finish, or cancel one.",
  });
}

/** Otherwise a mistyped input would wipe the range's successes and then make every slot INVALID. */
async function refuseBadInputs(
  parts: IntakeParts,
  { series, slots }: BackfillPlan,
  { inputs }: BackfillRequest,
): Promise<void> {
  const { flow, trigger } = series;
  const events: BatchMember[] = [];
  for (const slot of slots.slice(0, trigger.batch?.size ?? 1)) {
    events.push({ id: null, data: toJson(await slotData(parts.surroundings, series, slot)) });
  }
  if (!events[0]) return;
  const json = trigger.batch ? batchJson("", "size", events) : events[0].data;
  await planStoredEvent(parts, flow, trigger, json, { inputs });
}
