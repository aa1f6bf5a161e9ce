import { dueThrough } from "../../calendar/timetable.ts";
import { ALL_TIME } from "../../model/time-range.ts";
import { backfillLoads, type CursorLoad } from "../../store/queries/slots.ts";
import type { TakeSlots } from "../../store/rules/take-slots.ts";
import { type Backfill, type Cursor, isUnderWay } from "../../store/slots/cursor.ts";
import type { SlotRow } from "../../store/slots/schema.ts";
import type { IntakeParts } from "../parts.ts";
import { type PreparedEvent, prepareEvent } from "../prepare.ts";
import { backfillParticulars, yieldToLiveSlots } from "./backfill-executions.ts";
import { type Dependencies, dependenciesOf } from "./dependencies.ts";
import { type LaneResult, type StepContext, stepLane } from "./lane-step.ts";
import { catchUp } from "./missed-slots.ts";
import { type Outlook, outlookOf } from "./outlook.ts";
import type { Series } from "./series.ts";
import { slotData, windowSubject } from "./slot-events.ts";
import { followDoneUntil, followGrid } from "./window-edits.ts";

/** A schedule has at most this many unfinished executions. Further slots wait in the cursor, at no cost. */
const SCHEDULE_LOOK_AHEAD = 1000;
const ENDED_BACKFILLS_KEPT = 5;

/** One move of a cursor: worked out from reads alone, then stored in one transaction. */
export class Step {
  readonly events: PreparedEvent[] = [];
  readonly change: TakeSlots;
  /** Null sleeps until something calls the cursor. */
  wakeAt: number | null = null;
  health: Outlook["health"] | undefined;
  private readonly now: number;

  constructor(
    private readonly parts: IntakeParts,
    private readonly series: Series,
    private readonly cursor: Cursor,
    private readonly overview: CursorLoad,
  ) {
    this.now = parts.host.clock.now();
    this.change = { kind: "takeSlots", flow: series.flow.key, otherFlows: [], series: series.id, rows: [] };
  }

  /** `startedAt` is when this node came up. Changes the cursor in place. */
  async plan(startedAt: number): Promise<void> {
    const { parts, series, cursor, change, now } = this;
    const dependencies = await dependenciesOf(parts, series);
    this.followEdits(dependencies);
    await this.dropMissed(startedAt);
    cursor.halt = undefined;
    cursor.seenThrough = Math.max(now, cursor.seenThrough ?? now);

    // These change stored slots, so what was read is out of date. The next step takes the slots.
    if (change.wake || change.recheck || change.done) return this.wakeBy(now);

    const through = dueThrough(series.timetable, now);
    if (dependencies.missing.length === 0) await this.takeSlots(dependencies, through);
    const { dueAt, health } = await outlookOf(parts.surroundings, series, cursor, { now, through, ...dependencies });
    this.health = health;
    this.wakeBy(dueAt);
    this.wakeBy(this.overview.wakeAt);
  }

  private followEdits({ links }: Dependencies): void {
    const { series, cursor, change, overview, now } = this;
    const { timetable, flow } = series;
    const revisions = [flow.revision, ...links.map(({ upstream }) => upstream.flow.revision)];
    const edited = cursor.revisions?.join() !== revisions.join();
    cursor.revisions = revisions;
    if (edited) cursor.outlook = undefined;
    if (timetable.kind !== "windows") return;

    followGrid(cursor, timetable);
    change.otherFlows = links.map(({ upstream }) => upstream.flow.key);
    change.done = followDoneUntil(cursor, timetable);
    change.recheck = edited;
    change.wake = overview.wakeAt !== null && overview.wakeAt <= now;
  }

  private async dropMissed(startedAt: number): Promise<void> {
    const { parts, series, cursor, now } = this;
    if (series.timetable.kind !== "schedule") return;
    for (const { last, reason } of catchUp(cursor, series.timetable, { now, startedAt })) {
      const data = await slotData(parts.surroundings, series, last);
      this.events.push(await prepareEvent(parts, series, { data, refusal: { outcome: "FILTERED", reason } }));
    }
  }

  private async takeSlots({ links }: Dependencies, through: number): Promise<void> {
    const { series, cursor, overview, now } = this;
    const context = { read: this.parts.store.read, series, links, cursor, now, taken: new Set<number>() };
    const live = await stepLane(context, cursor.live, {
      ...overview,
      through,
      concurrency: slotsAtOnce(series, liveConcurrency(series)),
    });
    await this.accept(live);
    cursor.watching = live.left !== undefined;
    if (cursor.backfills.length > 0) await this.stepBackfills(context);
  }

  private async stepBackfills(context: StepContext): Promise<void> {
    const { series, cursor, now } = this;
    const running = cursor.backfills.filter(({ status }) => status === "RUNNING");
    const lanes = running.map(({ id }) => id);
    const loads = await backfillLoads(context.read, series.id, lanes);

    for (const [index, backfill] of running.entries()) {
      const load = loads[index] as (typeof loads)[number];
      const result = await stepLane(context, backfill, {
        ...load,
        concurrency: slotsAtOnce(series, backfill.concurrency),
        through: ALL_TIME.to,
      });
      await this.accept(result, backfill);
      backfill.taken += result.fresh;
      const isOver = !result.left && result.rows.length === 0 && load.running === 0 && load.delayed === null;
      if (isOver) Object.assign(backfill, { status: "FINISHED", endedAt: now });
      else cursor.watching = true;
    }
    const forgotten = cursor.backfills.filter((backfill) => !isUnderWay(backfill)).slice(0, -ENDED_BACKFILLS_KEPT);
    cursor.backfills = cursor.backfills.filter((backfill) => !forgotten.includes(backfill));
  }

  private async accept({ rows, left }: LaneResult, backfill?: Backfill): Promise<void> {
    const { cursor, now } = this;
    if (left === "step") this.wakeBy(now);
    for (const row of rows) {
      this.change.rows.push(row);
      this.wakeBy(row.wakeAt);
      if (row.windowEnd !== null) cursor.boundary = Math.max(row.coverTo + 1, cursor.boundary ?? row.coverTo);
      if (row.state !== "RUNNING") continue;
      const prepared = await this.prepare(row, backfill);
      this.events.push(prepared);
      row.eventId = prepared.event.id;
      row.executionId = prepared.event.execution?.id ?? null;
    }
  }

  private async prepare({ slot, windowEnd }: SlotRow, backfill: Backfill | undefined): Promise<PreparedEvent> {
    const { parts, series } = this;
    const data = await slotData(parts.surroundings, series, slot, windowEnd);
    const event = { data, subject: windowEnd === null ? undefined : windowSubject(series, slot) };
    if (!backfill) return prepareEvent(parts, series, event);

    const prepared = await prepareEvent(parts, series, event, backfillParticulars(backfill));
    const { execution, batch } = prepared.event;
    if (execution) yieldToLiveSlots(execution, series.flow, series.trigger);
    const origin = { id: backfill.id, inputs: backfill.inputs, labels: backfill.labels };
    if (batch) batch.origin = origin;
    prepared.event.origin = JSON.stringify(origin);
    return prepared;
  }

  private wakeBy(time: number | null | undefined): void {
    if (typeof time === "number") this.wakeAt = Math.min(time, this.wakeAt ?? time);
  }
}

/** A slot counts as running from when it joins its batch, so there must be room for whole batches. */
function slotsAtOnce({ trigger }: Series, executions: number): number {
  return executions * (trigger.batch?.size ?? 1);
}

function liveConcurrency({ timetable, trigger }: Series): number {
  if (timetable.kind === "windows") return timetable.maxConcurrency;
  // How late a slot is can only be told when its turn comes, so it must not queue as an execution.
  return timetable.lateLimit !== undefined && !trigger.allowConcurrent ? 1 : SCHEDULE_LOOK_AHEAD;
}
