import { Duration } from "luxon";
import { TriplineError } from "./problem.ts";

/** The parts of an ISO-8601 duration such as `PT30S` or `P1M`, in any letter case; undefined for other text. */
export function isoDuration(text: string): Duration<true> | undefined {
  // Naming a locale spares finding the system's, which takes as long as a short command.
  const duration = Duration.fromISO(text.trim().toUpperCase(), { locale: "en" });
  // Luxon also accepts a bare "P" or "PT".
  return duration.isValid && /\d/.test(text) ? duration : undefined;
}

/** In milliseconds, with days of 24 hours. Undefined for other text, and for months and years, which vary in length. */
export function parseDuration(text: string): number | undefined {
  const duration = isoDuration(text);
  return duration && !hasMonths(duration) ? duration.toMillis() : undefined;
}

/** Says why the text cannot serve as a length of time. */
export function notADuration(text: string, quoted = `"${text}"`): TriplineError {
  const duration = isoDuration(text);
  if (duration && hasMonths(duration)) {
    return new TriplineError("duration.not-fixed", {
      problem: `${quoted} counts months or years, which have no fixed length.`,
      fix: "Write days, as in P30D, or for minutes put a T first, as in PT1M.",
    });
  }
  return new TriplineError("duration.invalid", {
    problem: `${quoted} is not a duration.`,
    fix: "Write it like PT30S, PT5M, PT1H or P7D.",
  });
}

function hasMonths({ years, months }: Duration): boolean {
  return years !== 0 || months !== 0;
}
