import { DECIMAL, parseNumber } from "../../model/json.ts";
import type { Value } from "../../model/value.ts";
import { asChoice, asNumber, type Given, mismatch } from "../values/expect.ts";
import { formatNumber } from "../values/number-format.ts";
import { decimal, isInteger, isNumeric, magnitude, type Numeric, subtract } from "../values/numbers.ts";
import { printValue } from "../values/print.ts";
import { type Filter, filter, optionalText } from "./builtin.ts";

const IS_WHOLE = { INT: true, LONG: true, BIGINTEGER: true, FLOAT: false, DOUBLE: false, BIGDECIMAL: false };

function toNumber(input: Value, [type]: Given[]): Numeric {
  const text = printValue(input).trim();
  if (!isNumeric(input) && !DECIMAL.test(text)) throw mismatch("a number", input);
  const number = isNumeric(input) ? input : parseNumber(text);
  if (type === undefined) return number;
  if (!asChoice(type, IS_WHOLE)) return decimal(Number(magnitude(number)));
  if (!isInteger(number)) throw mismatch("a whole number", input);
  return number;
}

function numberFormat(input: Value, [format]: Given[]): string {
  const number = magnitude(asNumber(input));
  if (!Number.isFinite(Number(number))) throw mismatch("a number that a decimal can hold", input);
  return formatNumber(isInteger(input) ? BigInt(number) : number, optionalText(format) ?? "#,##0.###");
}

export const numberFilters: Record<string, Filter> = {
  abs: filter([], (input) => (magnitude(asNumber(input)) < 0 ? subtract(0, asNumber(input)) : input)),
  number: filter(["type?"], toNumber),
  numberFormat: filter(["format?"], numberFormat, { cost: 1000 }),
};
