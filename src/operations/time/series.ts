import { z } from "zod";
import { dueTime, type Timetable, type WindowTimetable } from "../../calendar/timetable.ts";
import { hasWindows } from "../../intake/cursors/dependencies.ts";
import { bindSeries, isTimeTrigger, type Series } from "../../intake/cursors/series.ts";
import { parseDate, parseEndDate } from "../../model/dates.ts";
import { splitFlowKey } from "../../model/execution.ts";
import { TriplineError } from "../../model/problem.ts";
import type { TimeRange } from "../../model/time-range.ts";
import { instant, type triggerFields } from "../fields.ts";
import { requireTrigger } from "../find.ts";
import type { Service } from "../service.ts";

export type TriggerName = z.output<z.ZodObject<typeof triggerFields>>;

export async function requireSeries(service: Service, name: TriggerName): Promise<Series> {
  const { flow, trigger } = await requireTrigger(service, name);
  if (isTimeTrigger(trigger)) return bindSeries(service, flow, trigger);
  throw new TriplineError("trigger.not-timed", {
    problem: `The trigger "${trigger.id}" is a ${trigger.definition.type}, which has no times of its own.`,
    fix: "Name a schedule or a window trigger. To run past events again, replay them.",
  });
}

export async function requireWindows(service: Service, name: TriggerName): Promise<Series<WindowTimetable>> {
  const series = await requireSeries(service, name);
  if (hasWindows(series)) return series;
  throw new TriplineError("trigger.no-windows", {
    problem: `The trigger "${name.triggerId}" is a schedule, which has no windows.`,
    fix: "To see which of its times have not succeeded, start a backfill as a dry run.",
  });
}

export function nameOf({ flow, trigger }: Series): TriggerName {
  return { ...splitFlowKey(flow.key), triggerId: trigger.id };
}

/** Both ends are included, and a bare date is its whole day in the trigger's zone. */
export function readRange(
  { zone }: Timetable,
  { start, end }: { start?: string; end?: string },
  open: TimeRange,
): TimeRange {
  const from = start === undefined ? open.from : parseDate(start, zone.name).time;
  const to = end === undefined ? open.to : parseEndDate(end, zone.name);
  if (from <= to || start === undefined || end === undefined) return { from, to };
  throw new TriplineError("time.reversed-range", {
    problem: `The start, ${zone.format(from)}, is later than the end, ${zone.format(to)}.`,
    fix: "Swap them.",
  });
}

export const firing = z
  .object({
    date: instant.describe("When it is due, in the trigger's zone."),
    windowStart: instant.optional(),
    windowEnd: instant.optional(),
  })
  .meta({ id: "Firing" });

export type Firing = z.output<typeof firing>;

export function firingOf(timetable: Timetable, slot: number): Firing {
  const { zone } = timetable;
  const date = zone.format(dueTime(timetable, slot));
  if (timetable.kind === "schedule") return { date };
  return { date, windowStart: zone.format(slot), windowEnd: zone.format(timetable.slots.endOf(slot)) };
}
