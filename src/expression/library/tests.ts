import { parseJson } from "../../model/json.ts";
import { isData, type Value } from "../../model/value.ts";
import type { Budget } from "../budget.ts";
import { mismatch } from "../values/expect.ts";
import { isInteger } from "../values/numbers.ts";

export function isEmpty(value: Value): boolean {
  if (typeof value === "string") return !/\S/.test(value);
  if (Array.isArray(value)) return value.length === 0;
  return value === null || (isData(value) && Object.values(value).every((item) => item === undefined));
}

function isEven(value: Value): boolean {
  if (!isInteger(value)) throw mismatch("a whole number", value);
  return BigInt(value) % 2n === 0n;
}

function isJson(value: Value, budget: Budget): boolean {
  if (typeof value !== "string") return false;
  budget.spend(100 + value.length);
  try {
    parseJson(value, budget.limits.maxJsonDepth);
    return true;
  } catch {
    return false;
  }
}

/** What may follow `is`. */
export const TESTS = new Map<string, (value: Value, budget: Budget) => boolean>([
  ["defined", (value) => value !== null],
  ["null", (value) => value === null],
  ["empty", (value, budget) => isEmpty(Array.isArray(value) ? value : budget.read(value))],
  ["even", isEven],
  ["odd", (value) => !isEven(value)],
  ["iterable", Array.isArray],
  ["map", isData],
  ["json", isJson],
]);
