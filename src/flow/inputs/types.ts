import { compileTemplate } from "../../expression/index.ts";
import { parseDate } from "../../model/dates.ts";
import { notADuration, parseDuration } from "../../model/duration.ts";
import { parseFileUri } from "../../model/file-uri.ts";
import { DECIMAL, parseJson, textOf } from "../../model/json.ts";
import type { Limits } from "../../model/limits.ts";
import { describeError, TriplineError } from "../../model/problem.ts";
import { suggestFrom } from "../../model/suggest.ts";
import type { Scope } from "../../model/template.ts";
import { type Value, WholeDecimal } from "../../model/value.ts";
import { fromJsonText, parseBoolean } from "../config/coerce.ts";
import { quote } from "../config/explain.ts";

/** The checks that an input may declare, other than `validator`, and the service's limits. */
export interface Rules {
  limits: Limits;
  min?: number | string;
  max?: number | string;
  after?: string;
  before?: string;
  /** Absent when any value will do. */
  choices?: readonly string[];
  itemType?: InputType;
}

/** Takes text from a form and typed JSON alike, and gives the value that templates see. Throws a TriplineError. */
type Parser = (value: Value, rules: Rules) => Value;

const INT_LIMIT = 2 ** 31;

const PARSERS = {
  STRING: textOf,

  INT(value, rules) {
    const number = asNumber(value);
    if (!Number.isInteger(number)) throw refusal(`${quote(value)} is not a whole number.`, "Give one such as 42.");
    if (number < -INT_LIMIT || number >= INT_LIMIT) {
      throw refusal(
        `${quote(value)} does not fit in 32 bits.`,
        "Declare the input as STRING or JSON for such numbers.",
      );
    }
    checkRange(number, rules, Number);
    // Turns -0 into 0.
    return number + 0;
  },

  FLOAT(value, rules) {
    const number = asNumber(value);
    if (!Number.isFinite(number))
      throw refusal(`${quote(value)} is not a number.`, "Give one such as 1234.5, with a point and no separators.");
    checkRange(number, rules, Number);
    return Number.isInteger(number) ? new WholeDecimal(number) : number;
  },

  BOOL(value) {
    const truth = parseBoolean(textOf(value).trim());
    if (truth === undefined) throw refusal(`${quote(value)} is neither true nor false.`, "Give true or false.");
    return truth;
  },

  SELECT(value, { choices }) {
    const text = textOf(value);
    if (!choices || choices.includes(text)) return text;
    throw refusal(`${quote(text)} is not one of its values.`, suggestFrom(text, choices));
  },

  MULTISELECT(value, rules): Value {
    return asList(value).map((item) =>
      parseValue(rules.itemType ?? "STRING", PARSERS.SELECT(item, rules), { limits: rules.limits }),
    );
  },

  ARRAY(value, { itemType, limits }): Value {
    return asList(value).map((item) => (itemType && item !== null ? parseValue(itemType, item, { limits }) : item));
  },

  DATETIME(value, rules) {
    const text = textOf(value);
    const { dateTime, time, hasOffset } = parseDate(text);
    const seconds = dateTime.toUTC().toFormat("yyyy-MM-dd'T'HH:mm:ss");
    if (!hasOffset)
      throw refusal(
        `${quote(text)} does not say which zone it is in.`,
        `Write ${seconds}Z for UTC, or end it with an offset such as +01:00.`,
      );
    checkRange(time, rules, (bound) => parseDate(bound).time);
    return `${seconds}${fractionOf(text)}Z`;
  },

  DATE(value, rules) {
    const day = (text: string): string => parseDate(text).dateTime.toISODate();
    const date = day(textOf(value));
    checkRange(date, rules, day);
    return date;
  },

  TIME(value, rules) {
    const time = timeOfDay(textOf(value));
    checkRange(time, rules, timeOfDay);
    return time;
  },

  DURATION(value, rules) {
    const text = textOf(value);
    checkRange(milliseconds(text), rules, milliseconds);
    return text.trim().toUpperCase();
  },

  JSON: (value, { limits }) => parseText(value, "JSON", (text) => parseJson(text, limits.maxJsonDepth)),

  YAML: (value, { limits }) => parseText(value, "YAML", (text) => readYamlValue(text, limits)),

  URI(value) {
    const text = textOf(value).trim();
    if (/^[a-z][a-z0-9+.-]*:\/\/\S+$/i.test(text) && URL.canParse(text)) return text;
    throw refusal(`${quote(text)} is not a URI.`, "Give one such as https://example.com/path, with its scheme.");
  },

  FILE(value) {
    const text = textOf(value).trim();
    if (parseFileUri(text)) return text;
    throw refusal(`${quote(text)} is not a stored file.`, "Upload a file, or give the kestra:// URI of one.");
  },

  SECRET: textOf,

  EMAIL(value) {
    const text = textOf(value).trim();
    if (/^[^\s@]+@[^\s@]+$/.test(text)) return text;
    throw refusal(`${quote(text)} is not an email address.`, "Give one such as name@example.com.");
  },
} satisfies Record<string, Parser>;

export type InputType =
  | "STRING"
  | "INT"
  | "FLOAT"
  | "BOOL"
  | "SELECT"
  | "MULTISELECT"
  | "ARRAY"
  | "DATETIME"
  | "DATE"
  | "TIME"
  | "DURATION"
  | "JSON"
  | "YAML"
  | "URI"
  | "FILE"
  | "SECRET"
  | "EMAIL";

export const INPUT_TYPES = Object.keys(PARSERS) as InputType[];

export function parseValue(type: InputType, value: Value, rules: Rules): Value {
  return PARSERS[type](value, rules);
}

/** A form sends an empty field for what was not filled in. Only for a STRING is that a value. */
export function isAbsent(type: InputType, value: Value | undefined): boolean {
  return value === undefined || value === null || (value === "" && type !== "STRING");
}

function refusal(problem: string, fix: string): TriplineError {
  return new TriplineError("input.invalid", { problem, fix });
}

function asNumber(value: Value): number {
  const text = textOf(value).trim();
  return DECIMAL.test(text) ? Number(text) : Number.NaN;
}

export function asList(value: Value): Value[] {
  const list = fromJsonText(value);
  if (Array.isArray(list)) return list;
  throw refusal(`${quote(value)} is not a list.`, 'Give a JSON array such as ["a", "b"].');
}

function parseText(value: Value, format: string, parse: (text: string) => Value): Value {
  if (typeof value !== "string") return value;
  try {
    return parse(value.replace(/^\uFEFF/, ""));
  } catch (error) {
    throw refusal(
      `It is not valid ${format}: ${describeError(error).replace(/^In \{\{.*?\}\}: |\.$/g, "")}.`,
      "Correct it. Keys and text go in double quotes.",
    );
  }
}

/** Just as a template reads it, with the same bounds on the work. */
function readYamlValue(text: string, limits: Limits): Value {
  const scope = { get: () => text } as unknown as Scope;
  return compileTemplate("{{ yaml(text) }}", { limits }).evaluate(scope) as Value;
}

/** In groups of three digits, as Kestra prints it. Read from the text, since a JavaScript time ends at milliseconds. */
function fractionOf(text: string): string {
  const digits = /:\d\d[.,](\d{1,9})/.exec(text)?.[1]?.replace(/0+$/, "");
  return digits ? `.${digits.padEnd(Math.ceil(digits.length / 3) * 3, "0")}` : "";
}

function timeOfDay(text: string): string {
  try {
    const { dateTime, hasOffset } = parseDate(`2000-01-01 ${text.trim()}`);
    if (!hasOffset) return dateTime.toFormat("HH:mm:ss") + fractionOf(text);
  } catch {
    // Its message would be about a date.
  }
  throw refusal(`${quote(text)} is not a time of day.`, "Give one such as 17:04 or 17:04:05, with no offset.");
}

function milliseconds(text: string): number {
  const length = parseDuration(text);
  if (length === undefined) throw notADuration(text, quote(text));
  return length;
}

/** All bounds are inclusive. */
function checkRange<T extends number | string>(value: T, rules: Rules, measure: (bound: string) => T): void {
  const lowest = rules.min ?? rules.after;
  const highest = rules.max ?? rules.before;
  if (lowest !== undefined && value < measure(String(lowest)))
    throw refusal(`It is below its lower bound, ${lowest}.`, `Give ${lowest} or more.`);
  if (highest !== undefined && value > measure(String(highest)))
    throw refusal(`It is above its upper bound, ${highest}.`, `Give ${highest} or less.`);
}
