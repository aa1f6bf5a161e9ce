import { type Value, WholeDecimal } from "../../model/value.ts";
import { Fault } from "../errors.ts";

export type Numeric = number | bigint | WholeDecimal;

// Repeated squaring would otherwise fill the memory within a few dozen steps.
const LARGEST_INTEGER = 10n ** 1000n;

export function isNumeric(value: unknown): value is Numeric {
  return typeof value === "number" || typeof value === "bigint" || value instanceof WholeDecimal;
}

export function isInteger(value: unknown): value is number | bigint {
  return Number.isSafeInteger(value) || typeof value === "bigint";
}

/** As something that JavaScript's comparisons order exactly. */
export function magnitude(value: Numeric): number | bigint {
  return value instanceof WholeDecimal ? value.value : value;
}

export function decimal(number: number): Numeric {
  if (!Number.isFinite(number)) throw new Fault("The result is too large for a decimal.");
  return Number.isInteger(number) ? new WholeDecimal(number) : number;
}

export function integer(exact: bigint): number | bigint {
  if (exact > LARGEST_INTEGER || exact < -LARGEST_INTEGER)
    throw new Fault("The result has over 1,000 digits.", undefined, "limit");
  return Number.isSafeInteger(Number(exact)) ? Number(exact) : exact;
}

interface Operation {
  onDecimals(left: number, right: number): number;
  onIntegers(left: bigint, right: bigint): bigint;
}

function arithmetic({ onDecimals, onIntegers }: Operation): (left: Numeric, right: Numeric) => Value {
  return (left, right) => {
    const result = onDecimals(Number(magnitude(left)), Number(magnitude(right)));
    if (!isInteger(left) || !isInteger(right)) return decimal(result);
    const exact = typeof left === "number" && typeof right === "number" && Number.isSafeInteger(result);
    return exact ? result || 0 : integer(onIntegers(BigInt(left), BigInt(right)));
  };
}

function divisor(number: number): number {
  if (number === 0) throw new Fault("A number is divided by zero.");
  return number;
}

export const add = arithmetic({ onDecimals: (a, b) => a + b, onIntegers: (a, b) => a + b });
export const subtract = arithmetic({ onDecimals: (a, b) => a - b, onIntegers: (a, b) => a - b });
export const multiply = arithmetic({ onDecimals: (a, b) => a * b, onIntegers: (a, b) => a * b });
export const divide = arithmetic({ onDecimals: (a, b) => a / divisor(b), onIntegers: (a, b) => a / b });
export const remainder = arithmetic({ onDecimals: (a, b) => a % divisor(b), onIntegers: (a, b) => a % b });

/** As Java prints it: `5`, `5.0`, `1.25`, `2.5E7`, `1.0E-4`. */
export function printNumber(value: Numeric): string {
  if (isInteger(value)) return String(value);
  const number = Number(magnitude(value));
  if (!Number.isFinite(number)) return String(number);
  if (Object.is(number, -0)) return "-0.0";
  const size = Math.abs(number);
  if (size === 0 || (size >= 1e-3 && size < 1e7)) return withPoint(String(number));
  const [digits = "", exponent] = number.toExponential().split("e");
  return `${withPoint(digits)}E${Number(exponent)}`;
}

function withPoint(digits: string): string {
  return digits.includes(".") ? digits : `${digits}.0`;
}
