import { Fault } from "../errors.ts";

/** A pattern of Java's DecimalFormat, such as `#,##0.00;(#)`. */
export interface NumberPattern {
  positive: Affixes;
  negative: Affixes;
  /** 100 for a percentage, and 1,000 for one in thousandths. */
  multiplier: number;
  whole: Digits;
  fraction: Digits;
  /** 0 for no grouping. */
  groupSize: number;
  alwaysShowsPoint: boolean;
  /** The least digits of the exponent, or 0 for none. */
  exponentDigits: number;
}

type Affixes = [prefix: string, suffix: string];

interface Digits {
  least: number;
  most: number;
}

const LONGEST_PATTERN = 100;
const QUOTED = /'(?:[^']|'')*'/g;
const AFFIX = "(?:'[^']*'|[^#0,.;'])*";
const NUMBER = String.raw`(?=[,.]?[#0])(?<whole>[#,]*(?:0[0,]*)?)(?<!,)(?<point>\.(?<fraction>0*#*))?(?:E(?<exponent>0+))?`;
const NEGATIVE = `(?<negativePrefix>${AFFIX})[#0,.]+(?:E0+)?(?<negativeSuffix>${AFFIX})`;
const PATTERN = new RegExp(`^(?<prefix>${AFFIX})${NUMBER}(?<suffix>${AFFIX})(?:;(?:${NEGATIVE})?)?$`);

export function readNumberPattern(text: string): NumberPattern {
  const parts = text.length <= LONGEST_PATTERN ? PATTERN.exec(text)?.groups : undefined;
  if (!parts) throw new Fault(`"${text}" is not a number pattern.`, "Write it like #,##0.00 or 0.0%.");
  const { prefix = "", suffix = "", negativePrefix = prefix, negativeSuffix = suffix } = parts;
  const { whole = "", point, fraction = "", exponent = "" } = parts;

  const digits = { whole: digitsIn(whole), fraction: digitsIn(fraction) };
  // With a point and no zero, the # before the point counts as one, or else the # after it.
  if (point && digits.whole.least + digits.fraction.least === 0) digits[whole ? "whole" : "fraction"].least = 1;
  const hasOwnNegative = negativePrefix !== prefix || negativeSuffix !== suffix;
  return {
    ...digits,
    positive: [shown(prefix), shown(suffix)],
    negative: [hasOwnNegative ? shown(negativePrefix) : `-${shown(prefix)}`, shown(negativeSuffix)],
    multiplier: multiplierOf((prefix + suffix).replace(QUOTED, "")),
    groupSize: whole.includes(",") ? whole.length - whole.lastIndexOf(",") - 1 : 0,
    alwaysShowsPoint: point !== undefined && (whole === "" || fraction === ""),
    exponentDigits: exponent.length,
  };
}

function digitsIn(part: string): Digits {
  return { least: part.replace(/[#,]/g, "").length, most: part.replaceAll(",", "").length };
}

function multiplierOf(marks: string): number {
  if (marks.includes("%")) return 100;
  return marks.includes("‰") ? 1000 : 1;
}

const SYMBOLS: Record<string, string> = { "''": "'", "¤": "$", "¤¤": "USD" };

function shown(affix: string): string {
  return affix.replace(/''|'(?:[^']|'')*'|¤¤?/g, (token) => SYMBOLS[token] ?? token.slice(1, -1).replaceAll("''", "'"));
}
