import { DateTime } from "luxon";
import type { Zone } from "../../calendar/zone.ts";
import { parseDate } from "../../model/dates.ts";
import { ZonedTime } from "../../model/value.ts";
import type { ConditionContext } from "../../plugin/condition.ts";
import { dateText, timezone } from "../time/fields.ts";

/** The keys that every calendar condition has. */
export const momentKeys = {
  date: dateText()
    .optional()
    .describe("The time to test. By default a schedule's time, a window's start, or for other triggers the present."),
  timezone: timezone()
    .optional()
    .describe("Whose calendar and clocks to read. By default the time's own offset; for the present, UTC."),
};

/** The time that a condition is about, on the clocks that it should be read by. */
export function momentOf({
  config,
  trigger,
  now,
}: ConditionContext<{ date?: string; timezone?: Zone }>): DateTime<true> {
  const slot = trigger?.windowStart ?? trigger?.date;
  const zone = config.timezone?.name;
  let moment: DateTime;
  if (config.date !== undefined) moment = parseDate(config.date, zone).dateTime;
  else if (slot instanceof ZonedTime) moment = DateTime.fromMillis(Date.parse(slot.iso), { zone: slot.zone });
  else moment = DateTime.fromMillis(now, { zone: "UTC" });
  return (zone ? moment.setZone(zone) : moment) as DateTime<true>;
}
