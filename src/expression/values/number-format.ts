import { type NumberPattern, readNumberPattern } from "./number-pattern.ts";

/** A number that is not negative, as `0.digits × 10^point`. The digits have no zero at either end. */
interface Decimal {
  digits: string;
  point: number;
}

type Size = number | bigint;

/** As Java's DecimalFormat does, with the symbols of the United States. */
export function formatNumber(number: Size, patternText: string): string {
  const pattern = readNumberPattern(patternText);
  const isNegative = number < 0 || Object.is(number, -0);
  const unsigned = isNegative ? -number : number;
  const size = typeof unsigned === "bigint" ? unsigned * BigInt(pattern.multiplier) : unsigned * pattern.multiplier;
  const [prefix, suffix] = isNegative ? pattern.negative : pattern.positive;
  return prefix + (pattern.exponentDigits > 0 ? withExponent(size, pattern) : plain(size, pattern)) + suffix;
}

function plain(size: Size, pattern: NumberPattern): string {
  const { digits, point } = rounded(size, (decimal) => decimal.point + pattern.fraction.most);
  const wholeCount = Math.max(0, point);
  const whole = digits.slice(0, wholeCount).padEnd(wholeCount, "0").padStart(pattern.whole.least, "0");
  const fraction = ("0".repeat(wholeCount - point) + digits.slice(wholeCount)).padEnd(pattern.fraction.least, "0");
  return joined(grouped(whole, pattern.groupSize), fraction, pattern);
}

function withExponent(size: Size, pattern: NumberPattern): string {
  const { least, most } = pattern.whole;
  const { digits, point } = rounded(size, () => most + pattern.fraction.most);
  // As in `##0.##E0`, whose exponent is a multiple of three.
  const isEngineering = most > 1 && most > least;
  const wholeCount = isEngineering ? 1 + remainder(digits ? point - 1 : 0, most) : least;
  const exponent = digits ? point - wholeCount : 0;

  const padded = digits.padEnd(Math.max(wholeCount, least + pattern.fraction.least), "0");
  const mantissa = joined(padded.slice(0, wholeCount), padded.slice(wholeCount), pattern);
  return `${mantissa}E${exponent < 0 ? "-" : ""}${String(Math.abs(exponent)).padStart(pattern.exponentDigits, "0")}`;
}

function remainder(number: number, divisor: number): number {
  return number - Math.floor(number / divisor) * divisor;
}

function joined(whole: string, fraction: string, { alwaysShowsPoint }: NumberPattern): string {
  if (fraction !== "") return `${whole}.${fraction}`;
  return (whole || "0") + (alwaysShowsPoint ? "." : "");
}

function grouped(digits: string, size: number): string {
  return size === 0 ? digits : digits.replace(new RegExp(`\\B(?=(?:\\d{${size}})+$)`, "g"), ",");
}

/** Halves go to the even side, by the number's exact binary value: 0.125 goes down, and 0.135 up. */
function rounded(size: Size, digitsKept: (decimal: Decimal) => number): Decimal {
  const shortest = decimalOf(size);
  if (shortest.digits.length <= digitsKept(shortest)) return shortest;

  const exact = decimalOf(size, 100);
  const count = digitsKept(exact);
  if (count < 0) return normalized("", 0);
  const kept = BigInt(exact.digits.slice(0, count).padEnd(count, "0"));
  const rest = exact.digits.slice(count);
  const goesUp = rest > "5" || (rest === "5" && kept % 2n === 1n);
  const digits = String(goesUp ? kept + 1n : kept);
  return normalized(digits, exact.point + digits.length - count);
}

/** With no `precision`, the fewest digits that tell the number from its neighbours. */
function decimalOf(size: Size, precision?: number): Decimal {
  if (typeof size === "bigint") return normalized(String(size), String(size).length);
  const [mantissa = "", exponent] = size.toExponential(precision).split("e");
  return normalized(mantissa.replace(".", ""), Number(exponent) + 1);
}

function normalized(padded: string, point: number): Decimal {
  const digits = padded.replace(/0+$/, "");
  return { digits, point: digits === "" ? 0 : point };
}
