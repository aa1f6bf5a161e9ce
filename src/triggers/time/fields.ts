import { z } from "zod";
import { averageLength, parseSpan, type Span } from "../../calendar/span.ts";
import { SECOND } from "../../calendar/timeline.ts";
import { UTC, type Zone, zoneNamed } from "../../calendar/zone.ts";
import { parseDate } from "../../model/dates.ts";
import { TriplineError } from "../../model/problem.ts";
import { type Data, ZonedTime } from "../../model/value.ts";
import { readText } from "../../plugin/fields.ts";

export function timezone(): z.ZodType<Zone, string> {
  return readText("time zone", zoneNamed);
}

/** A date that is known to be well written. What instant it means may depend on a zone in another key. */
export function dateText(): z.ZodType<string, string> {
  return readText("date", (text) => {
    parseDate(text);
    return text;
  });
}

export function span(): z.ZodType<Span, string> {
  return readText("duration", (text) => {
    const parsed = parseSpan(text);
    if (parsed) return parsed;
    throw new TriplineError("time.bad-duration", {
      problem: `"${text}" is not a duration with whole days and months.`,
      fix: "Write it like PT15M, PT1H, P1D, P1W or P1M.",
    });
  });
}

export function positiveSpan(): z.ZodType<Span, string> {
  return span().refine(
    (length) => averageLength(length) >= SECOND && Object.values(length).every((part) => part >= 0),
    "It must be one second or longer.",
  );
}

/** One of the names, in any letter case. */
export function anyCase<const Name extends string>(names: readonly Name[]): z.ZodType<Name> {
  const proper = (given: unknown): unknown =>
    names.find((name) => name.toLowerCase() === String(given).toLowerCase()) ?? given;
  return z.preprocess(proper, z.enum(names));
}

export const zoneKey = timezone()
  .optional()
  .describe("An IANA name such as `Europe/Paris`, or a Windows one such as `Romance Standard Time`. UTC by default.");

export const missedKey = z
  .enum(["ALL", "LAST", "NONE"])
  .default("ALL")
  .describe("Which of the times that passed during downtime or a pause still run.");

export function instantOf(text: string | undefined, zone: Zone = UTC): number | undefined {
  return text === undefined ? undefined : parseDate(text, zone.name).time;
}

/** A slot is stored as text with its zone's name beside it. Templates get times that know their zone. */
export function withZonedTimes(data: Data): Data {
  const { timezone: zone } = data;
  if (typeof zone !== "string") return data;
  const variables = { ...data };
  for (const key of ["date", "next", "previous", "windowStart", "windowEnd"]) {
    const text = data[key];
    if (typeof text === "string") variables[key] = new ZonedTime(text, zone);
  }
  return variables;
}
