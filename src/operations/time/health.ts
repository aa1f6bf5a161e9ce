import type { Flow, Trigger } from "../../flow/compiled.ts";
import { aheadOfClock } from "../../intake/cursors/outlook.ts";
import { bindSeries, isTimeTrigger } from "../../intake/cursors/series.ts";
import type { TriggerRow } from "../../store/schema.ts";
import type { Service } from "../service.ts";

/** What a time trigger adds to its entry in the list of triggers. */
export async function timeDetails(
  service: Service,
  { flow, trigger, row }: { flow: Flow; trigger: Trigger; row: TriggerRow },
): Promise<{ timezone?: string; warning?: string }> {
  if (!isTimeTrigger(trigger)) return {};
  // Keys that do not render are in the trigger's health already.
  const series = await bindSeries(service, flow, trigger).catch(() => undefined);
  // A cursor that is asleep cannot notice that the clock has stepped back.
  const warning = row.warning ?? aheadOfClock(row.lastSuccess, service.host.clock.now());
  return { timezone: series?.timetable.zone.name, warning };
}
