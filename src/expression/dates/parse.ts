import { DateTime, Info, type Zone } from "luxon";
import { firstOccurrence } from "../../model/dates.ts";
import { Fault } from "../errors.ts";
import { describeValue } from "../values/print.ts";
import { type Moment, NANOS_PER_MILLI, nanosIn, zoneOf } from "./moment.ts";
import { type Field, nameWidth, type Token, tokensOf, unknownLetter } from "./pattern.ts";
import { readZoneName } from "./zone-names.ts";

type Part =
  "year" | "month" | "day" | "ordinal" | "weekday" | "hour" | "hourOfHalf" | "half" | "minute" | "second" | "nanos";
type Parts = Partial<Record<Part, number>> & { zone?: Zone; offset?: Zone };

interface FieldReader {
  /** A regular expression with no group of its own. */
  matches: string;
  read(text: string): Parts;
}

const NUMBERED_PARTS: Record<string, Part> = {
  M: "month",
  L: "month",
  d: "day",
  H: "hour",
  K: "hourOfHalf",
  m: "minute",
  s: "second",
};
const OFFSET = String.raw`Z|(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|GMT|UTC`;
// Fields of uncertain width multiply the ways in which a text can be tried.
const MOST_FIELDS = 16;

function oneOf(names: string[], read: (position: number) => Parts): FieldReader {
  const lowered = names.map((name) => name.toLowerCase());
  return { matches: names.map(RegExp.escape).join("|"), read: (text) => read(lowered.indexOf(text.toLowerCase())) };
}

function readerOf({ letter, count }: Field, locale: string): FieldReader {
  const digits = (widest: number): string => `\\d{${count},${Math.max(count, widest)}}`;
  if ((letter === "M" || letter === "L") && count > 2) {
    const names = letter === "M" ? Info.monthsFormat : Info.months;
    return oneOf(names(nameWidth(count), { locale }), (position) => ({ month: position + 1 }));
  }
  const part = NUMBERED_PARTS[letter];
  if (part) return { matches: digits(2), read: (text) => ({ [part]: Number(text) }) };

  switch (letter) {
    case "y":
    case "u":
      if (count === 2) return { matches: digits(2), read: (text) => ({ year: 2000 + Number(text) }) };
      return { matches: digits(4), read: (text) => ({ year: Number(text) }) };
    case "D":
      return { matches: digits(3), read: (text) => ({ ordinal: Number(text) }) };
    case "h":
      return { matches: "1[0-2]|0?[1-9]", read: (text) => ({ hourOfHalf: Number(text) % 12 }) };
    case "k":
      return { matches: "2[0-4]|1\\d|0?[1-9]", read: (text) => ({ hour: Number(text) % 24 }) };
    case "a":
      return oneOf(Info.meridiems({ locale }), (position) => ({ half: position }));
    case "E":
      return oneOf(Info.weekdaysFormat(nameWidth(count), { locale }), (position) => ({ weekday: position + 1 }));
    case "S":
      return { matches: digits(count), read: (text) => ({ nanos: nanosIn(text) }) };
    case "n":
      return { matches: digits(9), read: (text) => ({ nanos: Number(text) }) };
    case "X":
    case "x":
    case "Z":
    case "O":
      return {
        matches: OFFSET,
        read: (text) => ({ offset: zoneOf(text.toUpperCase().replace(/(\d\d)(\d\d)$/, "$1:$2")) }),
      };
    case "V":
    case "z":
      return { matches: "[\\w/+:-]{1,40}", read: (text) => ({ zone: readZoneName(text) }) };
    default:
      throw unknownLetter(letter);
  }
}

function partsOf(text: string, pattern: string, locale: string): Parts | undefined {
  const readers: FieldReader[] = [];
  let openBrackets = 0;
  const expressionOf = (token: Token): string => {
    if (typeof token === "string") return RegExp.escape(token);
    if ("letter" in token) {
      const reader = readerOf(token, locale);
      readers.push(reader);
      return `(${reader.matches})`;
    }
    openBrackets += token.bracket === "[" ? 1 : -1;
    if (openBrackets < 0) throw new Fault(`The date pattern "${pattern}" has a "]" with no "[".`);
    return token.bracket === "[" ? "(?:" : ")?";
  };
  const expression = tokensOf(pattern).map(expressionOf).join("") + ")?".repeat(openBrackets);
  if (readers.length > MOST_FIELDS) throw new Fault(`A pattern that reads a date has at most ${MOST_FIELDS} fields.`);

  const found = new RegExp(`^${expression}$`, "i").exec(text.trim());
  if (!found) return undefined;
  return Object.assign(
    {},
    ...readers.map((reader, index) => found[index + 1] && reader.read(found[index + 1] as string)),
  );
}

/** Reads text by a Java pattern. Text that names no zone is read in `defaultZone`. */
export function parseByPattern(text: string, pattern: string, defaultZone: Zone, locale: string): Moment {
  const refuse = (why: string): Fault => new Fault(`With the pattern "${pattern}", ${describeValue(text)} ${why}.`);
  const parts = partsOf(text, pattern, locale);
  if (!parts) throw refuse("cannot be read");
  if (parts.year === undefined) throw refuse("has no year");

  const { zone = defaultZone, offset = zone, nanos = 0, weekday, hourOfHalf, half, ...units } = parts;
  if (hourOfHalf !== undefined && half === undefined) {
    const fix = "Write HH for hours from 00 to 23, or add a for AM and PM.";
    throw new Fault(`The pattern "${pattern}" reads an hour of the 12-hour clock, but not which half of the day.`, fix);
  }
  const hour = units.hour ?? (hourOfHalf ?? 0) + (half ?? 0) * 12;
  const millisecond = Math.floor(nanos / NANOS_PER_MILLI);
  const dateTime = DateTime.fromObject({ ...units, hour, millisecond }, { zone: offset });
  if (!dateTime.isValid) throw refuse("is not a day and time that exists");
  if (weekday !== undefined && weekday !== dateTime.weekday) throw refuse("names the wrong day of the week");
  if (half !== undefined && half !== Math.floor(hour / 12)) throw refuse("names the wrong half of the day");
  return { dateTime: firstOccurrence(dateTime), extraNanos: nanos % NANOS_PER_MILLI };
}
