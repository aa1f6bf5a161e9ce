import { parseDate } from "../../model/dates.ts";
import { parseDuration } from "../../model/duration.ts";
import { parseJson, toJson } from "../../model/json.ts";
import { type Value, WholeDecimal } from "../../model/value.ts";
import { TaskError } from "../../plugin/task-error.ts";

export function jsonOrNothing(text: string): Value | undefined {
  try {
    return parseJson(text);
  } catch (error) {
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function number(text: string): Value | undefined {
  const value = jsonOrNothing(text);
  return typeof value === "number" || typeof value === "bigint" || value instanceof WholeDecimal ? value : undefined;
}

const boolean = (text: string): Value | undefined =>
  /^(true|false)$/i.test(text) ? jsonOrNothing(text.toLowerCase()) : undefined;

const PARSERS: Record<string, (text: string) => Value | undefined> = {
  NUMBER: number,
  INT: number,
  FLOAT: number,
  BOOLEAN: boolean,
  BOOL: boolean,
  JSON: jsonOrNothing,
  ARRAY: jsonOrNothing,
  DATETIME: (text) => new Date(parseDate(text).time).toISOString().replace(".000Z", "Z"),
  DATE: (text) => parseDate(text).dateTime.toISODate(),
  DURATION: (text) => (parseDuration(text) === undefined ? undefined : text.toUpperCase()),
};

/** Text as it is, and anything else as its JSON. A time's JSON is text in quotes, which are dropped. */
export function asText(value: Value): string {
  return typeof value === "string" ? value : toJson(value).replace(/^"(.*)"$/, "$1");
}

/** A value as one of Kestra's named types. A type with no parser of its own is a kind of text. */
export function convert(value: Value, type: string): Value {
  const text = asText(value);
  const name = type.toUpperCase();
  const converted = Object.hasOwn(PARSERS, name) ? PARSERS[name]?.(text.trim()) : text;
  if (converted !== undefined) return converted;
  throw new TaskError("value.wrong-type", {
    problem: `${JSON.stringify(text.slice(0, 100))} is not a ${name}.`,
    fix: "Correct the value or its type.",
  });
}
