import { firstSlots, SECOND } from "../../calendar/timeline.ts";
import { countSlots, dueTime } from "../../calendar/timetable.ts";
import { missingUpstream, type TriggerName } from "../../flow/dependencies.ts";
import type { Surroundings } from "../../flow/scope.ts";
import { describeError } from "../../model/problem.ts";
import { ALL_TIME, within } from "../../model/time-range.ts";
import type { ReportTrigger } from "../../store/rules/health.ts";
import type { Cursor } from "../../store/slots/cursor.ts";
import type { Series } from "./series.ts";
import { searchSlots, tryConditions } from "./slot-events.ts";

const MOST_LAG_COUNTED = 10_000;
/** Nodes' clocks differ a little. */
const CLOCK_TOLERANCE = 5 * SECOND;

export interface Outlook {
  /** When the next slot falls due, whether or not its conditions hold. */
  dueAt: number | undefined;
  health: Required<Pick<ReportTrigger, "next" | "lag" | "warning">>;
}

/** What lies ahead of a cursor that has taken its step. `through` is the last slot that is due. */
export async function outlookOf(
  surroundings: Surroundings,
  series: Series,
  cursor: Cursor,
  { now, through, missing }: { now: number; through: number; missing: TriggerName[] },
): Promise<Outlook> {
  const { timetable, trigger } = series;
  const { pending } = cursor.live;
  const lag = countSlots(timetable, within(pending, { from: ALL_TIME.from, to: through }), MOST_LAG_COUNTED);
  const [slot] = firstSlots(timetable.slots, within(pending, { from: through + 1, to: ALL_TIME.to }), 1);

  if (slot === undefined || trigger.filters.length === 0) cursor.outlook = undefined;
  else if (slot > (cursor.outlook?.slot ?? ALL_TIME.from)) {
    cursor.outlook = await searchSlots(surroundings, series, slot - 1, 1);
  }
  const coming = cursor.outlook ?? (slot === undefined ? undefined : { slot, holds: true });

  const warnings = missing.map(missingUpstream);
  if (!coming) warnings.push("Its last time has passed, so it will not fire again.");
  else if (!coming.holds) {
    warnings.push(`Its conditions hold at none of its times up to ${timetable.zone.format(coming.slot)}.`);
  }
  if (cursor.outlook?.holds) {
    await tryConditions(surroundings, series, cursor.outlook.slot).catch((error: unknown) => {
      warnings.push(`Its conditions cannot be evaluated. ${surroundings.mask(describeError(error))}`);
    });
  }
  const ahead = aheadOfClock(cursor.seenThrough, now);
  if (ahead) warnings.push(ahead);

  return {
    dueAt: slot === undefined ? undefined : dueTime(timetable, slot),
    health: { next: coming?.holds ? dueTime(timetable, coming.slot) : null, lag, warning: warnings.join(" ") || null },
  };
}

export function aheadOfClock(reached: number | null | undefined, now: number): string | undefined {
  if (!reached || reached <= now + CLOCK_TOLERANCE) return undefined;
  return `The clock has stepped back. The trigger had reached ${new Date(reached).toISOString()}, and fires nothing twice.`;
}
