import { parseDate } from "../../model/dates.ts";
import { parseDuration } from "../../model/duration.ts";
import { parseJson, textOf } from "../../model/json.ts";
import { type Value, WholeDecimal } from "../../model/value.ts";
import { TaskError } from "../../plugin/task-error.ts";

const LONGEST_QUOTED = 200;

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
  INT: (text) => (/^-?\d+$/.test(text) ? number(text) : undefined),
  FLOAT: number,
  BOOLEAN: boolean,
  BOOL: boolean,
  JSON: jsonOrNothing,
  ARRAY: (text) => (text.startsWith("[") ? jsonOrNothing(text) : undefined),
  DATETIME: (text) => new Date(parseDate(text).time).toISOString().replace(".000Z", "Z"),
  DATE: (text) => parseDate(text).dateTime.toISODate(),
  DURATION: (text) => (parseDuration(text) === undefined ? undefined : text.toUpperCase()),
};

/** Long text is not quoted in part, since half of a secret would get past masking. */
export function quoted(text: string): string {
  return text.length > LONGEST_QUOTED ? `a text of ${text.length} characters` : JSON.stringify(text);
}

/** A value as one of Kestra's named types. A type with no parser of its own is a kind of text. */
export function convert(value: Value, type: string): Value {
  const text = textOf(value);
  const name = type.toUpperCase();
  const converted = Object.hasOwn(PARSERS, name) ? PARSERS[name]?.(text.trim()) : text;
  if (converted !== undefined) return converted;
  throw new TaskError("value.wrong-type", {
    problem: `The value, ${quoted(text)}, is not of type ${name}.`,
    fix: "Correct the value or its type.",
  });
}
