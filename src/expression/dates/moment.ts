import { type DateTime, Info, type Zone } from "luxon";
import { Fault } from "../errors.ts";

/** A time in a zone, to the nanosecond as in Java. Luxon holds all but the last six digits. */
export interface Moment {
  dateTime: DateTime;
  /** Below the millisecond: 0 to 999,999. */
  extraNanos: number;
}

export const NANOS_PER_MILLI = 1_000_000;

/** The fraction of the second, as nine digits. */
export function fractionOf({ dateTime, extraNanos }: Moment): string {
  return String(dateTime.millisecond * NANOS_PER_MILLI + extraNanos).padStart(9, "0");
}

export function nanosIn(fraction: string): number {
  return Number(fraction.slice(0, 9).padEnd(9, "0"));
}

export function zoneOf(name: string): Zone {
  const zone = Info.normalizeZone(name.replace(/^Z$/, "UTC").replace(/^(?:GMT)?(?=[+-])/, "UTC"));
  // Luxon also knows the host's zone by several names.
  if (zone.isValid && zone.type !== "system") return zone;
  throw new Fault(
    `There is no time zone "${name}".`,
    "Use a name such as Europe/Paris or UTC, or an offset such as +02:00.",
  );
}

export function localeOf(name: string): string {
  try {
    return new Intl.Locale(name.replaceAll("_", "-")).toString();
  } catch {
    throw new Fault(`There is no locale "${name}".`, "Use a tag such as en-US or fr.");
  }
}

/** One named part of the time, for the few that Luxon's own patterns lack. */
export function partOf(dateTime: DateTime, type: string, options: Intl.DateTimeFormatOptions): string {
  return dateTime.toLocaleParts(options).find((part) => part.type === type)?.value ?? "";
}
