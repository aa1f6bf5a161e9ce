import { Duration } from "luxon";
import { isoDuration } from "../model/duration.ts";
import { DAY } from "./timeline.ts";
import type { Zone } from "./zone.ts";

/** A length of time whose months and days follow a zone's calendar, and whose milliseconds simply elapse. */
export interface Span {
  months: number;
  days: number;
  milliseconds: number;
}

export const NO_TIME: Span = { months: 0, days: 0, milliseconds: 0 };

const AVERAGE_MONTH = (365.2425 / 12) * DAY;

/** Reads an ISO-8601 duration such as `PT15M`, `P1D` or `-P1M`. Undefined for other text, and for half a day or month. */
export function parseSpan(text: string): Span | undefined {
  const duration = isoDuration(text);
  if (!duration) return undefined;
  const { years, months, weeks, days, hours, minutes, seconds, milliseconds } = duration;
  const span = {
    months: years * 12 + months,
    days: weeks * 7 + days,
    milliseconds: Math.round(Duration.fromObject({ hours, minutes, seconds, milliseconds }).toMillis()),
  };
  return Number.isInteger(span.months) && Number.isInteger(span.days) ? span : undefined;
}

/** `first + times × second` */
export function addSpans(first: Span, second: Span, times = 1): Span {
  return {
    months: first.months + times * second.months,
    days: first.days + times * second.days,
    milliseconds: first.milliseconds + times * second.milliseconds,
  };
}

export function averageLength({ months, days, milliseconds }: Span): number {
  return months * AVERAGE_MONTH + days * DAY + milliseconds;
}

export function followsCalendar(span: Span): boolean {
  return span.months !== 0 || span.days !== 0;
}

/** Moves by the months (stopping at a short month's end), then the days, then the rest. */
export function shift(time: number, span: Span, zone: Zone): number {
  if (!followsCalendar(span)) return time + span.milliseconds;
  const wall = new Date(zone.wallAt(time));
  const dayOfMonth = wall.getUTCDate();
  wall.setUTCMonth(wall.getUTCMonth() + span.months + 1, 0);
  wall.setUTCDate(Math.min(dayOfMonth, wall.getUTCDate()) + span.days);
  return zone.instantsOf(wall.getTime())[0] + span.milliseconds;
}

/** Such as "15 minutes" or "1 day and 6 hours". */
export function spanInWords({ months, days, milliseconds }: Span): string {
  const elapsed = Duration.fromMillis(milliseconds).shiftTo("hours", "minutes", "seconds").toObject();
  return Duration.fromObject({ months, days, ...elapsed }, { locale: "en" })
    .removeZeros()
    .toHuman({ listStyle: "long" });
}
