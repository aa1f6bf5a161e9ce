import { DateTime, Info } from "luxon";
import { fractionOf, type Moment, partOf } from "./moment.ts";
import { NAMED_PATTERNS, nameWidth, tokensOf, unknownLetter } from "./pattern.ts";
import { weekOfMonth, withLocalWeeks } from "./weeks.ts";
import { isBareOffset, zoneId, zoneName } from "./zone-names.ts";

type WriteField = (dateTime: DateTime, count: number, moment: Moment) => string;

const padded = (number: number, width: number): string => String(number).padStart(width, "0");
const numeric =
  (read: (dateTime: DateTime) => number): WriteField =>
  (dateTime, count) =>
    padded(read(dateTime), count);

function year(read: (dateTime: DateTime) => number): WriteField {
  return (dateTime, count) => padded(count === 2 ? read(dateTime) % 100 : read(dateTime), count);
}

/** A number for one or two letters, and a name for more. */
function numberOrName(read: (dateTime: DateTime) => number, name: WriteField): WriteField {
  return (dateTime, count, moment) => (count <= 2 ? padded(read(dateTime), count) : name(dateTime, count, moment));
}

const weekdayName: WriteField = ({ weekday, locale }, count) =>
  Info.weekdaysFormat(nameWidth(count), { locale: locale as string })[weekday - 1] as string;

function month(names: typeof Info.months): WriteField {
  const name: WriteField = ({ month, locale }, count) =>
    names(nameWidth(count), { locale: locale as string })[month - 1] as string;
  return numberOrName((dateTime) => dateTime.month, name);
}

const quarter = numberOrName(
  (dateTime) => dateTime.quarter,
  ({ quarter }, count) => {
    const ordinal = ["1st", "2nd", "3rd", "4th"][quarter - 1];
    return { short: `Q${quarter}`, long: `${ordinal} quarter`, narrow: String(quarter) }[nameWidth(count)];
  },
);

function modifiedJulianDay({ year, month, day }: DateTime): number {
  return DateTime.utc(year, month, day).diff(DateTime.utc(1858, 11, 17), "days").days;
}

const offset: WriteField = (dateTime, count) => {
  const text = dateTime.toFormat("ZZ");
  if (count === 3 || count === 5) return text;
  return count === 1 && text.endsWith(":00") ? text.slice(0, 3) : text.replace(":", "");
};
const offsetOrZ: WriteField = (dateTime, count, moment) =>
  dateTime.offset === 0 ? "Z" : offset(dateTime, count, moment);
const fromGmt: WriteField = (dateTime, count) =>
  `GMT${dateTime.offset === 0 ? "" : dateTime.toFormat(count === 1 ? "Z" : "ZZ")}`;

function millisOfDay({ hour, minute, second, millisecond }: DateTime): number {
  return ((hour * 60 + minute) * 60 + second) * 1000 + millisecond;
}

/** The letters of Java's DateTimeFormatter. */
const FIELDS: Record<string, WriteField> = {
  G: (dateTime, count) => partOf(dateTime, "era", { era: nameWidth(count), year: "numeric" }),
  y: year((dateTime) => dateTime.year),
  u: year((dateTime) => dateTime.year),
  Y: year((dateTime) => withLocalWeeks(dateTime).localWeekYear),
  Q: quarter,
  q: quarter,
  M: month(Info.monthsFormat),
  L: month(Info.months),
  w: numeric((dateTime) => withLocalWeeks(dateTime).localWeekNumber),
  W: numeric(weekOfMonth),
  F: numeric((dateTime) => Math.ceil(dateTime.day / 7)),
  D: numeric((dateTime) => dateTime.ordinal),
  d: numeric((dateTime) => dateTime.day),
  g: numeric(modifiedJulianDay),
  E: weekdayName,
  e: numberOrName((dateTime) => dateTime.localWeekday, weekdayName),
  c: numberOrName((dateTime) => dateTime.localWeekday, weekdayName),
  a: (dateTime) => dateTime.toFormat("a"),
  B: (dateTime, count) => partOf(dateTime, "dayPeriod", { dayPeriod: nameWidth(count) }),
  H: numeric((dateTime) => dateTime.hour),
  k: numeric((dateTime) => dateTime.hour || 24),
  K: numeric((dateTime) => dateTime.hour % 12),
  h: numeric((dateTime) => dateTime.hour % 12 || 12),
  m: numeric((dateTime) => dateTime.minute),
  s: numeric((dateTime) => dateTime.second),
  S: (_dateTime, count, moment) => fractionOf(moment).slice(0, count),
  n: (_dateTime, count, moment) => padded(Number(fractionOf(moment)), count),
  A: numeric(millisOfDay),
  N: (dateTime, count, { extraNanos }) => padded(millisOfDay(dateTime) * 1e6 + extraNanos, count),
  V: zoneId,
  v: (dateTime, count) => zoneName(dateTime, count === 4 ? "longGeneric" : "shortGeneric"),
  z: (dateTime, count) => zoneName(dateTime, count === 4 ? "long" : "short"),
  O: fromGmt,
  X: offsetOrZ,
  x: offset,
  Z(dateTime, count, moment) {
    if (count === 4) return fromGmt(dateTime, count, moment);
    return count === 5 ? offsetOrZ(dateTime, count, moment) : offset(dateTime, 2, moment);
  },
};

function byPattern(moment: Moment, pattern: string): string {
  let text = "";
  for (const token of tokensOf(pattern)) {
    if (typeof token === "string") {
      text += token;
    } else if ("letter" in token) {
      const write = FIELDS[token.letter];
      if (!write) throw unknownLetter(token.letter);
      text += write(moment.dateTime, token.count, moment).padStart(token.paddedWidth);
    }
  }
  return text;
}

/** Java's ISO formats show a fraction only as far as it has digits. */
function withFraction(before: string, after: string, unused = /\.?0*$/): (moment: Moment) => string {
  return (moment) =>
    byPattern(moment, before) + `.${fractionOf(moment)}`.replace(unused, "") + byPattern(moment, after);
}

const DATE_TIME = "yyyy-MM-dd'T'HH:mm:ss";
const withOffset = withFraction(DATE_TIME, "XXX");
const asInstant = withFraction(DATE_TIME, "X", /\.?(?:000)*$/);

function withZone(moment: Moment): string {
  const { zone } = moment.dateTime;
  return withOffset(moment) + (isBareOffset(zone) ? "" : `[${zone.name}]`);
}

function byLocale(style: "full" | "long" | "medium" | "short"): (moment: Moment) => string {
  const zoneWidth = style === "full" ? "long" : "short";
  return ({ dateTime }) =>
    dateTime
      .toLocaleParts({ dateStyle: style, timeStyle: style })
      .map(({ type, value }) => (type === "timeZoneName" ? zoneName(dateTime, zoneWidth) : value))
      .join("");
}

const NAMED_FORMATS = new Map<string, (moment: Moment) => string>([
  ["iso_local_time", withFraction("HH:mm:ss", "")],
  ["iso_time", withFraction("HH:mm:ss", "XXX")],
  ["iso_offset_time", withFraction("HH:mm:ss", "XXX")],
  ["iso_local_date_time", withFraction(DATE_TIME, "")],
  ["iso_offset_date_time", withOffset],
  ["iso_date_time", withZone],
  ["iso_zoned_date_time", withZone],
  ["iso_instant", (moment) => asInstant({ ...moment, dateTime: moment.dateTime.toUTC() })],
  ["iso_week_date", (moment) => moment.dateTime.toISOWeekDate() + byPattern(moment, "XXX")],
  [
    "rfc_1123_date_time",
    (moment) =>
      byPattern({ ...moment, dateTime: moment.dateTime.setLocale("en-US") }, "EEE, d MMM yyyy HH:mm:ss xx").replace(
        "+0000",
        "GMT",
      ),
  ],
  ["full", byLocale("full")],
  ["long", byLocale("long")],
  ["medium", byLocale("medium")],
  ["short", byLocale("short")],
]);

/** Undefined for the names of whole times, which are all among the spellings that are read with no pattern. */
export function patternToRead(format: string): string | undefined {
  const pattern = NAMED_PATTERNS.get(format);
  if (pattern) return pattern.endsWith("]") ? pattern : undefined;
  return NAMED_FORMATS.has(format) ? undefined : format;
}

/** `format` is a Java pattern or one of Kestra's names. */
export function formatMoment(moment: Moment, format: string): string {
  return NAMED_FORMATS.get(format)?.(moment) ?? byPattern(moment, NAMED_PATTERNS.get(format) ?? format);
}
