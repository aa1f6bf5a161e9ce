import { Duration } from "luxon";

/** The milliseconds in an ISO-8601 duration such as `PT30S`, in any letter case; undefined for other text. */
export function parseDuration(text: string): number | undefined {
  const iso = text.trim().toUpperCase();
  // Naming a locale spares finding the system's, which takes as long as a short command.
  const duration = Duration.fromISO(iso, { locale: "en" });
  // Luxon also accepts a bare "P" or "PT".
  return duration.isValid && /\d/.test(iso) ? duration.toMillis() : undefined;
}
