import { toJson } from "../../model/json.ts";
import { type Data, isData, type Value, ZonedTime } from "../../model/value.ts";
import { isNumeric, printNumber } from "./numbers.ts";

/** The text that `{{ value }}` gives. */
export function printValue(value: Value | undefined): string {
  if (typeof value === "string") return value;
  if (value === null || value === undefined) return "";
  if (typeof value === "boolean") return String(value);
  if (isNumeric(value)) return printNumber(value);
  if (value instanceof ZonedTime) return value.iso;
  return toJson(withoutNullEntries(value));
}

function withoutNullEntries(value: Value): Value {
  if (Array.isArray(value)) return value.map(withoutNullEntries);
  if (!isData(value)) return value;
  const kept = entriesOf(value).filter(([, item]) => item !== null);
  return Object.fromEntries(kept.map(([key, item]) => [key, withoutNullEntries(item)]));
}

export function entriesOf(data: Data): [string, Value][] {
  return Object.entries(data).filter((entry): entry is [string, Value] => entry[1] !== undefined);
}

/** Names a value in a message. Long text is not quoted in part, since half of a secret would get past masking. */
export function describeValue(value: Value | undefined): string {
  if (value === null || value === undefined) return "null";
  if (Array.isArray(value)) return "a list";
  if (isData(value)) return "a map";
  const text = printValue(value);
  if (text.length > 80) return `a text of ${text.length} characters`;
  return isNumeric(value) || typeof value === "boolean" ? text : `the text ${JSON.stringify(text)}`;
}
