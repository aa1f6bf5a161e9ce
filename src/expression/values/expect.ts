import { type Data, isData, type Value, ZonedTime } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import { isNumeric, magnitude, type Numeric } from "./numbers.ts";
import { describeValue } from "./print.ts";

/** Undefined stands for an argument that was left out. */
export type Given = Value | undefined;

export function mismatch(wanted: string, value: Given, fix?: string): Fault {
  return new Fault(`Expected ${wanted} but got ${describeValue(value)}.`, fix);
}

export function isText(value: Given): value is string | ZonedTime {
  return typeof value === "string" || value instanceof ZonedTime;
}

export function asNumber(value: Given): Numeric {
  if (isNumeric(value)) return value;
  throw mismatch("a number", value, isText(value) ? 'Turn text into a number with "| number".' : undefined);
}

export function asInteger(value: Given): number {
  const number = Number(magnitude(asNumber(value)));
  if (!Number.isSafeInteger(number)) throw mismatch("a whole number", value);
  return number;
}

export function asCount(value: Given, least = 0): number {
  const count = asInteger(value);
  if (count < least) throw mismatch(`a number from ${least} up`, value);
  return count;
}

export function jsonHint(value: Given): string | undefined {
  return isText(value) ? "If the text is JSON, read it with fromJson() first." : undefined;
}

export function asList(value: Given): Value[] {
  if (Array.isArray(value)) return value;
  throw mismatch("a list", value, jsonHint(value));
}

export function asMap(value: Given): Data {
  if (isData(value)) return value;
  throw mismatch("a map", value, jsonHint(value));
}

export function asCondition(value: Given): boolean {
  if (typeof value === "boolean") return value;
  if (isText(value)) return value !== "";
  if (isNumeric(value)) return Number(magnitude(value)) !== 0;
  throw mismatch("true or false", value, 'Test it with "is not empty" or "is not null".');
}

/** The entry of `choices` that the value names, in any letter case. */
export function asChoice<Choice>(value: Given, choices: Record<string, Choice>): Choice {
  const wanted = typeof value === "string" ? value.toLowerCase() : undefined;
  for (const name in choices) {
    if (name.toLowerCase() === wanted) return choices[name] as Choice;
  }
  throw mismatch(`one of ${Object.keys(choices).join(", ")}`, value);
}
