import { parseNumber } from "../../model/json.ts";
import type { Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import { asChoice, asNumber, type Given, mismatch } from "../values/expect.ts";
import { decimal, isInteger, isNumeric, magnitude, type Numeric, subtract } from "../values/numbers.ts";
import { printValue } from "../values/print.ts";
import { type Filter, filter, optionalText } from "./builtin.ts";

const NUMBER = /^[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?$/;
const IS_WHOLE = { INT: true, LONG: true, BIGINTEGER: true, FLOAT: false, DOUBLE: false, BIGDECIMAL: false };

const AFFIX = "(?:'[^']*'|[^#0,.;'])*";
const DECIMAL_PATTERN = new RegExp(
  `^(?<prefix>${AFFIX})(?<whole>[#,]*(?:0[0,]*)?)(?:\\.(?<fraction>0*#*))?(?:E(?<exponent>0+))?(?<suffix>${AFFIX})` +
    `(?:;(?<negativePrefix>${AFFIX})[#0,.]+(?<negativeSuffix>${AFFIX}))?$`,
);
const LONGEST_PATTERN = 100;

function toNumber(input: Value, [type]: Given[]): Numeric {
  const text = printValue(input).trim();
  if (!isNumeric(input) && !NUMBER.test(text)) throw mismatch("a number", input);
  const number = isNumeric(input) ? input : parseNumber(text);
  if (type === undefined) return number;
  if (!asChoice(type, IS_WHOLE)) return decimal(Number(magnitude(number)));
  if (!isInteger(number)) throw mismatch("a whole number", input);
  return number;
}

function unquoted(affix = ""): string {
  return affix.replace(/'([^']*)'/g, (_, text: string) => text || "'");
}

/** Rounds halves to even by the number's exact binary value, as Java does: 0.125 goes down, and 0.135 up. */
function digitsOf(size: number | bigint, places: number): [whole: string, fraction: string] {
  const exact = typeof size === "bigint" || size >= 1e21 ? String(BigInt(size)) : size.toFixed(100);
  const options = {
    useGrouping: false,
    maximumFractionDigits: Math.min(places, 20),
    roundingMode: "halfEven",
  } as const;
  const [whole = "", fraction = ""] = new Intl.NumberFormat("en", options).format(exact as `${number}`).split(".");
  return [whole, fraction];
}

function grouped(digits: string, size: number): string {
  return size === 0 ? digits : digits.replace(new RegExp(`\\B(?=(?:\\d{${size}})+$)`, "g"), ",");
}

/** Java's DecimalFormat. */
function numberFormat(input: Value, [format]: Given[]): string {
  const pattern = optionalText(format) ?? "#,##0.###";
  const parts = pattern.length <= LONGEST_PATTERN ? DECIMAL_PATTERN.exec(pattern)?.groups : undefined;
  if (!parts) throw new Fault(`"${pattern}" is not a number pattern.`, "Write it like #,##0.00 or 0.0%.");
  const { prefix = "", suffix = "", whole = "", fraction = "", exponent, negativePrefix, negativeSuffix } = parts;

  const number = magnitude(asNumber(input));
  let size = number < 0 ? -number : number;
  if (!Number.isFinite(Number(size))) throw mismatch("a number that a decimal can hold", input);
  if ((prefix + suffix).replace(/'[^']*'/g, "").includes("%")) size = Number(size) * 100;
  const leastWhole = whole.replace(/[#,]/g, "").length;

  let power = "";
  if (exponent) {
    const shift = Math.max(leastWhole, 1) - 1;
    const [mantissa, tens] = Number(size)
      .toExponential(fraction.length + shift)
      .split("e");
    const scale = Number(tens) - shift;
    size = Number(`${mantissa}e${shift}`);
    power = `E${scale < 0 ? "-" : ""}${String(Math.abs(scale)).padStart(exponent.length, "0")}`;
  }

  const [wholeDigits, fractionDigits] = digitsOf(size, fraction.length);
  const after = fractionDigits.padEnd(fraction.replaceAll("#", "").length, "0");
  const dropsZero = wholeDigits === "0" && leastWhole === 0 && fraction.startsWith("0");
  const groupSize = whole.includes(",") ? whole.length - whole.lastIndexOf(",") - 1 : 0;
  const before = dropsZero ? "" : grouped(wholeDigits.padStart(leastWhole, "0"), groupSize);
  const digits = (after ? `${before}.${after}` : before) + power;

  if (number >= 0) return unquoted(prefix) + digits + unquoted(suffix);
  return unquoted(negativePrefix ?? `-${prefix}`) + digits + unquoted(negativeSuffix ?? suffix);
}

export const numberFilters: Record<string, Filter> = {
  abs: filter([], (input) => (magnitude(asNumber(input)) < 0 ? subtract(0, asNumber(input)) : input)),
  number: filter(["type?"], toNumber),
  numberFormat: filter(["format?"], numberFormat, { cost: 1000 }),
};
