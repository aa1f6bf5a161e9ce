import { DateTime, type DurationUnit } from "luxon";
import { LONGEST_DATE, parseDate } from "../../model/dates.ts";
import { type Value, ZonedTime } from "../../model/value.ts";
import { formatMoment, patternToRead } from "../dates/format.ts";
import { fractionOf, localeOf, type Moment, NANOS_PER_MILLI, nanosIn, zoneOf } from "../dates/moment.ts";
import { parseByPattern } from "../dates/parse.ts";
import { Fault } from "../errors.ts";
import { asChoice, asInteger, type Given, isText, mismatch } from "../values/expect.ts";
import { isInteger } from "../values/numbers.ts";
import { printValue } from "../values/print.ts";
import { type Filter, filter, optionalText, type TemplateFunction, templateFunction } from "./builtin.ts";
import { having } from "./outside.ts";

const SLOW = { cost: 1000 };
const HOW_TO_READ = ["timeZone?", "existingFormat?", "locale?"];

const WEEKDAYS = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"];
const WEEKDAY_NUMBERS = Object.fromEntries(WEEKDAYS.map((name, index) => [name, index + 1]));
const FRIDAY = 5;

const UNITS: Record<string, [unit: DurationUnit | "nanos", size: number]> = {
  NANOS: ["nanos", 1],
  MICROS: ["nanos", 1000],
  MILLIS: ["milliseconds", 1],
  SECONDS: ["seconds", 1],
  MINUTES: ["minutes", 1],
  HOURS: ["hours", 1],
  HALF_DAYS: ["hours", 12],
  DAYS: ["days", 1],
  WEEKS: ["weeks", 1],
  MONTHS: ["months", 1],
  YEARS: ["years", 1],
  DECADES: ["years", 10],
  CENTURIES: ["years", 100],
  MILLENNIA: ["years", 1000],
};

function checked(moment: Moment): Moment {
  if (moment.dateTime.isValid) return moment;
  throw new Fault("The date is out of range.", "A number stands for seconds since 1970.");
}

/** In the zone asked for, else in the value's own if it remembers one, else in UTC. */
function momentOf(value: Given, [timeZone, existingFormat, locale]: Given[] = []): Moment {
  const zone = zoneOf(optionalText(timeZone) ?? (value instanceof ZonedTime ? value.zone : "UTC"));
  const language = locale ? localeOf(printValue(locale)) : "en-US";
  const pattern = existingFormat ? patternToRead(printValue(existingFormat)) : undefined;
  const text = printValue(value);

  let moment: Moment;
  if (!(isText(value) || isInteger(value)) || text.length > LONGEST_DATE) {
    throw mismatch("a date", value);
  } else if (pattern !== undefined && !(value instanceof ZonedTime)) {
    moment = parseByPattern(text, pattern, zone, language);
  } else if (isInteger(value)) {
    moment = { dateTime: DateTime.fromSeconds(Number(value), { zone }), extraNanos: 0 };
  } else {
    const fraction = /:\d\d[.,](\d+)/.exec(text)?.[1] ?? "";
    moment = { dateTime: parseDate(text, zone.name).dateTime, extraNanos: nanosIn(fraction) % NANOS_PER_MILLI };
  }
  return checked({ ...moment, dateTime: moment.dateTime.setZone(zone).setLocale(language) });
}

/** A trigger's time keeps its zone from one filter to the next, for as long as it is still a whole time. */
function written(moment: Moment, format: Given, input: Value): Value {
  const text = formatMoment(moment, optionalText(format) ?? "iso");
  return input instanceof ZonedTime && format === undefined ? new ZonedTime(text, moment.dateTime.zone.name) : text;
}

function later({ dateTime, extraNanos }: Moment, amount: Given, unitName: Given): Moment {
  const [unit, size] = asChoice(unitName, UNITS);
  const count = asInteger(amount) * size;
  if (unit !== "nanos") return checked({ dateTime: dateTime.plus({ [unit]: count }), extraNanos });
  const milliseconds = Math.floor((extraNanos + count) / NANOS_PER_MILLI);
  return checked({
    dateTime: dateTime.plus(milliseconds),
    extraNanos: extraNanos + count - milliseconds * NANOS_PER_MILLI,
  });
}

function timestamp(read: (moment: Moment) => Value): Filter {
  return filter(HOW_TO_READ, (input, args) => read(momentOf(input, args)), SLOW);
}

function epochText(moment: Moment, digits: number): string {
  const seconds = BigInt(moment.dateTime.toUnixInteger());
  return String(seconds * 10n ** BigInt(digits) + BigInt(fractionOf(moment).slice(0, digits)));
}

export const dateFilters: Record<string, Filter> = {
  date: filter(
    ["format?", ...HOW_TO_READ],
    (input, [format, ...how]) => written(momentOf(input, how), format, input),
    SLOW,
  ),
  dateAdd: filter(
    ["amount", "unit", "format?", ...HOW_TO_READ],
    (input, [amount, unit, format, ...how]) => written(later(momentOf(input, how), amount, unit), format, input),
    SLOW,
  ),
  timestamp: timestamp(({ dateTime }) => dateTime.toUnixInteger()),
  timestampMilli: timestamp(({ dateTime }) => dateTime.toMillis()),
  timestampMicro: timestamp((moment) => epochText(moment, 6)),
  timestampNano: timestamp((moment) => epochText(moment, 9)),
};

/** The day and time as the value shows them: text with an offset is not moved to UTC first. */
function onCalendar(value: Given): DateTime {
  return typeof value === "string" ? parseDate(value).dateTime : momentOf(value).dateTime;
}

function calendarFunction(parameters: string[], read: (date: DateTime, args: Given[]) => Value): TemplateFunction {
  return templateFunction(["date", ...parameters], ([date, ...args]) => read(onCalendar(date), args), SLOW);
}

function isDayWeekInMonth(date: DateTime, [dayOfWeek, position]: Given[]): boolean {
  const week = Math.ceil(date.day / 7);
  const isLast = date.plus({ weeks: 1 }).month !== date.month;
  const inPosition = asChoice(position, {
    FIRST: week === 1,
    SECOND: week === 2,
    THIRD: week === 3,
    FOURTH: week === 4,
    LAST: isLast,
  });
  return date.weekday === asChoice(dayOfWeek, WEEKDAY_NUMBERS) && inPosition;
}

function isLastWorkingDay(date: DateTime, [workingDays]: Given[]): boolean {
  const names = Array.isArray(workingDays)
    ? workingDays
    : (optionalText(workingDays)?.split(",") ?? WEEKDAYS.slice(0, FRIDAY));
  const working = names.map((name) => asChoice(printValue(name).trim(), WEEKDAY_NUMBERS));
  const lastWeek = WEEKDAYS.map((_, days) => date.endOf("month").minus({ days }));
  return lastWeek.find((day) => working.includes(day.weekday))?.day === date.day;
}

export const dateFunctions: Record<string, TemplateFunction> = {
  now: templateFunction(
    ["format?", ...HOW_TO_READ],
    ([format, timeZone, _existingFormat, locale], run) => {
      const now = new Date(run.scope.functions.now()).toISOString();
      return written(momentOf(now, [timeZone, undefined, locale]), format, now);
    },
    { ...SLOW, outside: true },
  ),
  dayOfWeek: calendarFunction([], (date) => WEEKDAYS[date.weekday - 1] as string),
  dayOfMonth: calendarFunction([], (date) => date.day),
  monthOfYear: calendarFunction([], (date) => date.month),
  hourOfDay: calendarFunction([], (date) => date.hour),
  isWeekend: calendarFunction([], (date) => date.weekday > FRIDAY),
  isDayWeekInMonth: calendarFunction(["dayOfWeek", "position"], isDayWeekInMonth),
  isLastWorkingDay: calendarFunction(["workingDays?"], isLastWorkingDay),
  isPublicHoliday: templateFunction(
    ["date", "countryCode", "subDivision?"],
    ([date, country, subDivision], run) =>
      having("isPublicHoliday", run).isPublicHoliday(
        onCalendar(date).toISODate() as string,
        printValue(country),
        optionalText(subDivision),
      ),
    { cost: 10_000, outside: true },
  ),
};
