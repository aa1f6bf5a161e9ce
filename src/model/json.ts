import { parse, stringify } from "lossless-json";
import { type Value, WholeDecimal } from "./value.ts";

/** Parses JSON, keeping long integers exact and `5.0` a decimal. Throws a SyntaxError on other text. */
export function parseJson(text: string): Value {
  return parse(text, null, (digits) => {
    const number = Number(digits);
    if (/^-?\d+$/.test(digits)) return Number.isSafeInteger(number) ? number : BigInt(digits);
    return Number.isInteger(number) ? new WholeDecimal(number) : number;
  }) as Value;
}

/** The inverse of `parseJson`. Keys that hold `undefined` are left out. */
export function toJson(value: unknown): string {
  return stringify(value) ?? "null";
}
