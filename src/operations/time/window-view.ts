import { z } from "zod";
import { dueTime, type WindowTimetable } from "../../calendar/timetable.ts";
import { missingUpstream } from "../../flow/dependencies.ts";
import { type Blocker, blockersOf, dependenciesOf } from "../../intake/cursors/dependencies.ts";
import type { Series } from "../../intake/cursors/series.ts";
import { windowSubject } from "../../intake/cursors/slot-events.ts";
import { WINDOW_STATES, type WindowState, windowRuns } from "../../intake/cursors/window-states.ts";
import { findSlots, latestExecutions } from "../../store/queries/slots.ts";
import { instant, iso, triggerFields } from "../fields.ts";
import type { Context } from "../operation.ts";
import type { Service } from "../service.ts";
import { nameOf } from "./series.ts";

const bounds = { windowStart: instant, windowEnd: instant, state: z.enum(WINDOW_STATES) };

const upstreamWindow = z.object({
  ...triggerFields,
  ...bounds,
  state: bounds.state.optional().describe("Absent for a window past the end of its trigger."),
});

export const windowView = z
  .object({
    ...bounds,
    due: instant.describe("Its end plus the trigger's delay."),
    waitsFor: upstreamWindow.optional().describe("The first window that it needs and that has not succeeded."),
    attempts: z.int().optional().describe("Not kept once it has succeeded."),
    executionId: z.string().optional().describe("Its latest, while that is kept."),
    retryAt: instant.optional(),
    reason: z.string().optional(),
  })
  .meta({ id: "Window" });

export type WindowView = z.output<typeof windowView>;

export async function describeWindows(
  { service, mask }: Context,
  series: Series<WindowTimetable>,
  windows: { slot: number; state: WindowState }[],
): Promise<WindowView[]> {
  const { read } = service.store;
  const { timetable } = series;
  const slots = windows.map(({ slot }) => slot);
  const rows = new Map((await findSlots(read, series.id, slots)).map((row) => [row.slot, row]));
  const executions = await latestExecutions(
    read,
    slots.map((slot) => windowSubject(series, slot)),
  );

  const { links, missing } = await dependenciesOf(service, series);
  // A window that timed out still says what it was waiting for.
  const mayWait = windows.filter(({ slot, state }) => state === "PENDING" || rows.get(slot)?.waitsOn);
  const blockers = await blockersOf(
    read,
    series,
    links,
    mayWait.map(({ slot }) => slot),
  );
  const waits = await describeBlockers(service, blockers);
  const heldUp = missing.map(missingUpstream).join(" ") || undefined;

  return windows.map(({ slot, state }, index) => {
    const row = rows.get(slot);
    const waitsFor = waits.get(slot);
    const isUnstarted = state === "PENDING" || state === "WAITING";
    return {
      windowStart: timetable.zone.format(slot),
      windowEnd: timetable.zone.format(timetable.slots.endOf(slot)),
      state,
      due: timetable.zone.format(dueTime(timetable, slot)),
      waitsFor,
      attempts: row?.attempts,
      executionId: row?.executionId ?? executions[index] ?? undefined,
      retryAt: state === "RETRYING" ? iso(row?.wakeAt) : undefined,
      reason: isUnstarted ? heldUp : (row?.reason && mask(row.reason)) || undefined,
    };
  });
}

async function describeBlockers(
  service: Service,
  blockers: Map<number, Blocker>,
): Promise<Map<number, z.output<typeof upstreamWindow>>> {
  const described = new Map<number, z.output<typeof upstreamWindow>>();
  for (const upstream of new Set(Array.from(blockers.values(), (blocker) => blocker.upstream))) {
    const { slots, zone } = upstream.timetable;
    const own = [...blockers].filter(([, blocker]) => blocker.upstream === upstream);
    const starts = own.map(([, { time }]) => slots.startAt(time));
    const runs = await windowRuns(service, upstream, { from: Math.min(...starts), to: Math.max(...starts) });

    for (const [slot, { time }] of own) {
      const start = slots.startAt(time);
      const index = slots.steps.indexAt(start);
      described.set(slot, {
        ...nameOf(upstream),
        windowStart: zone.format(start),
        windowEnd: zone.format(slots.endOf(start)),
        state: runs.find(({ first, last }) => first <= index && index <= last)?.state,
      });
    }
  }
  return described;
}
