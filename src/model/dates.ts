import { DateTime, Info } from "luxon";
import { TriplineError } from "./problem.ts";

export interface ParsedDate {
  /** Epoch milliseconds. A bare date is the start of that day. */
  time: number;
  /** In the text's own offset if it has one, else in the zone that was asked for. */
  dateTime: DateTime<true>;
  hasTime: boolean;
  hasOffset: boolean;
}

export const LONGEST_DATE = 200;

const TIME = String.raw`(?<hour>\d{1,2})(?::?(?<minute>\d\d)(?::?(?<second>\d\d(?:[.,]\d+)?))?)?\s*(?<half>[ap]m)?`;
const OFFSET = String.raw`z|utc|gmt|(?:utc|gmt)?[+-]\d\d(?::?\d\d)?`;
const TIME_OF_DAY = String.raw`(?:(?:t|,?\s+)${TIME}\s*(?<offset>${OFFSET})?(?:\[[\w/+-]+\])?)?`;

const SPELLINGS = [
  String.raw`(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`,
  String.raw`(?<first>\d\d?)[-/.](?<other>\d\d?)[-/.](?<year>\d{4})`,
  String.raw`(?:[a-z]+,\s*)?(?<day>\d\d?)[\s-]+(?<month>[a-z]{3,}),?[\s-]+(?<year>\d{4})`,
  String.raw`(?:[a-z]+,\s*)?(?<month>[a-z]{3,})\s+(?<day>\d\d?),?\s+(?<year>\d{4})`,
].map((date) => new RegExp(`^${date}${TIME_OF_DAY}$`, "i"));

type Parts = Partial<Record<string, string>>;

/**
 * Reads a date as people type it: `2027-03-01`, `2027-03-01 09:00`, `2027-03-01T09:00:00+01:00`, `1 March 2027`.
 * Text without an offset is wall-clock time in `zone`, an IANA name. Throws a TriplineError that says how to write it.
 */
export function parseDate(text: string, zone = "UTC"): ParsedDate {
  const parts = partsOf(text);
  const { month, day } = monthAndDay(parts, text);
  const offset = parts.offset?.toUpperCase().replace(/^(UTC|GMT|Z)/, "");
  const iso = `${parts.year}-${twoDigits(month)}-${twoDigits(day)}T${timeOfDay(parts)}${offset === "" ? "Z" : (offset ?? "")}`;

  const parsed = DateTime.fromISO(iso, { zone, setZone: true, locale: "en" });
  const contradictsItself = Number(parts.hour) > 12 && parts.half?.toLowerCase() === "am";
  if (!parsed.isValid || contradictsItself) throw notADate(`"${text}" is not a day and time that exists.`);
  const dateTime = firstOccurrence(parsed);
  return { time: dateTime.toMillis(), dateTime, hasTime: parts.hour !== undefined, hasOffset: offset !== undefined };
}

/** When clocks go back a time happens twice, and Luxon picks by today's offset. */
export function firstOccurrence(time: DateTime<true>): DateTime<true> {
  return DateTime.min(time, ...time.getPossibleOffsets()) ?? time;
}

/** The last moment that the text covers: a bare date stands for its whole day. */
export function parseEndDate(text: string, zone = "UTC"): number {
  const { time, dateTime, hasTime } = parseDate(text, zone);
  return hasTime ? time : dateTime.endOf("day").toMillis();
}

function partsOf(text: string): Parts {
  const trimmed = text.trim();
  // A long run of spaces would take the patterns a time that grows with its square.
  if (trimmed.length > LONGEST_DATE) throw notADate(`A text of ${trimmed.length} characters is too long for a date.`);
  for (const spelling of SPELLINGS) {
    const parts = spelling.exec(trimmed)?.groups;
    if (parts) return parts;
  }
  throw notADate(`"${text}" is not a date.`);
}

function monthAndDay(parts: Parts, text: string): { month: number; day: number } {
  if (parts.month !== undefined) return { month: monthNumber(parts.month), day: Number(parts.day) };

  const first = Number(parts.first);
  const other = Number(parts.other);
  if (first > 12 || first === other) return { day: first, month: other };
  if (other > 12 || first === 0 || other === 0) return { month: first, day: other };

  const inWords = (day: number, month: number): string => `${day} ${monthNames()[month - 1]}`;
  const inFigures = (day: number, month: number): string => `${parts.year}-${twoDigits(month)}-${twoDigits(day)}`;
  throw new TriplineError("date.ambiguous", {
    problem: `"${text}" is ambiguous. Which do you mean: ${inWords(first, other)} or ${inWords(other, first)}?`,
    fix: `Write ${inFigures(first, other)} or ${inFigures(other, first)}.`,
  });
}

/** 0 for a name that is no month's. */
function monthNumber(month: string): number {
  if (/^\d/.test(month)) return Number(month);
  return monthNames().findIndex((name) => name.toLowerCase().startsWith(month.toLowerCase())) + 1;
}

function timeOfDay({ hour = "0", minute = "00", second = "00", half }: Parts): string {
  const afternoon = half?.toLowerCase() === "pm" ? 12 : 0;
  const hours = half && Number(hour) <= 12 ? (Number(hour) % 12) + afternoon : Number(hour);
  return `${twoDigits(hours)}:${minute}:${second}`;
}

const monthNames = (): string[] => Info.months("long", { locale: "en" });
const twoDigits = (number: number): string => String(number).padStart(2, "0");

function notADate(problem: string): TriplineError {
  return new TriplineError("date.invalid", {
    problem,
    fix: "Write it like 2027-03-01, 2027-03-01 09:00 or 2027-03-01T09:00:00+01:00.",
  });
}
