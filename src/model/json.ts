import { randomUUID } from "node:crypto";
import { HEAP_BYTES } from "./memory.ts";
import { TriplineError } from "./problem.ts";
import { type Value, WholeDecimal, ZonedTime } from "./value.ts";

// The engine's own parser does the work. The rare number that it would change passes through it as a string that begins
// with this mark, which no sender can know. A reviver could read such a number too, but would slow every other value.
const MARK = randomUUID();

/** For what we stored ourselves, which wraps input that was held to the `maxJsonDepth` setting. */
const DEEPEST_STORED = 2000;
const SAFE_DIGITS = 15;
// Reading an integer exactly takes time that grows faster than its length.
const MOST_DIGITS = 1000;

/** About what each takes while it is parsed, in bytes. A text of nothing else grows to many times its length. */
const MEMORY_FOR = { item: 16, listOrMap: 64, delicateNumber: 250 };
const MOST_MEMORY = HEAP_BYTES / 2;

const COMMA = 0x2c;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const OPEN_LIST = 0x5b;
const CLOSE_LIST = 0x5d;
const OPEN_MAP = 0x7b;
const CLOSE_MAP = 0x7d;
const MINUS = 0x2d;
const PLUS = 0x2b;
const POINT = 0x2e;
const SMALL_E = 0x65;
const CAPITAL_E = 0x45;

/**
 * Parses JSON, keeping long integers exact and `5.0` a decimal. Throws a SyntaxError on other text, and a
 * TriplineError on JSON past a limit.
 */
export function parseJson(text: string, maxDepth = DEEPEST_STORED): Value {
  const delicate = findDelicateNumbers(text, maxDepth);
  const value = JSON.parse(text) as Value;
  if (!delicate) return value;

  let marked = "";
  let copied = 0;
  for (const [start, end] of delicate) {
    marked += `${text.slice(copied, start)}"${MARK}${text.slice(start, end)}"`;
    copied = end;
  }
  return restoreNumbers(JSON.parse(marked + text.slice(copied)));
}

/** The inverse of `parseJson`. Keys that hold `undefined` are left out. */
export function toJson(value: unknown): string {
  if (!holdsDelicateNumber(value)) return JSON.stringify(value) ?? "null";
  return JSON.stringify(value, exactNumber);
}

/** Text as it is, and any other value as JSON. */
export function textOf(value: Value): string {
  if (typeof value === "string") return value;
  return value instanceof ZonedTime ? value.iso : toJson(value);
}

/** A number as people write it: `5`, `+5.`, `.5` or `5e3`. */
export const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

/** The value of a number written in decimal digits, as an integer or a decimal according to how it is written. */
export function parseNumber(digits: string): number | bigint | WholeDecimal {
  const number = Number(digits);
  if (/[.eE]/.test(digits)) return Math.trunc(number) === number ? new WholeDecimal(number) : number;
  if (Number.isSafeInteger(number)) return number;
  if (digits.length <= MOST_DIGITS) return BigInt(digits);
  throw new TriplineError("json.number-too-long", {
    problem: `A number has more than ${MOST_DIGITS} digits.`,
    fix: "Put it in quotes, as text.",
  });
}

/** One pass that checks the limits and finds where the numbers are that `JSON.parse` would change. */
function findDelicateNumbers(text: string, maxDepth: number): [start: number, end: number][] | undefined {
  let found: [number, number][] | undefined;
  let depth = 0;
  let memory = 0;
  for (let at = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) {
      at = closingQuote(text, at);
    } else if (code === COMMA) {
      memory += MEMORY_FOR.item;
      if (memory > MOST_MEMORY) throw tooManyValues(text);
    } else if (code === OPEN_LIST || code === OPEN_MAP) {
      memory += MEMORY_FOR.listOrMap;
      if (++depth > maxDepth) throw tooDeep(text, maxDepth);
    } else if (code === CLOSE_LIST || code === CLOSE_MAP) {
      depth--;
    } else if (isDigit(code) || code === MINUS) {
      const start = at;
      while (isDigit(text.charCodeAt(at + 1))) at++;
      const wholeEnd = at;
      while (continuesNumber(text.charCodeAt(at + 1))) at++;
      if (at === wholeEnd ? at - start >= SAFE_DIGITS : mayBeWhole(text, start, at + 1)) {
        memory += MEMORY_FOR.delicateNumber;
        found ??= [];
        found.push([start, at + 1]);
      }
    }
  }
  return found;
}

function closingQuote(text: string, opening: number): number {
  for (let at = text.indexOf('"', opening + 1); at >= 0; at = text.indexOf('"', at + 1)) {
    let backslashes = 0;
    while (text.charCodeAt(at - backslashes - 1) === BACKSLASH) backslashes++;
    if (backslashes % 2 === 0) return at;
  }
  return text.length;
}

function isDigit(code: number): boolean {
  return code >= 0x30 && code <= 0x39;
}

function continuesNumber(code: number): boolean {
  return isDigit(code) || code === POINT || code === SMALL_E || code === CAPITAL_E || code === MINUS || code === PLUS;
}

function mayBeWhole(text: string, start: number, end: number): boolean {
  const number = Number(text.slice(start, end));
  return Math.trunc(number) === number;
}

function tooDeep(text: string, maxDepth: number): Error {
  return pastLimit(text, "json.too-deep", {
    problem: `The JSON nests more than ${maxDepth} levels deep.`,
    fix: "Flatten it, or raise --max-json-depth.",
  });
}

function tooManyValues(text: string): Error {
  return pastLimit(text, "json.too-many-values", {
    problem: "The JSON holds more values than this service has the memory to parse.",
    fix: "Split it, pass it as a file (on a webhook, fetchType: STORE), or give the service more memory.",
  });
}

function pastLimit(text: string, code: string, details: { problem: string; fix: string }): Error {
  return /^\s*[[{]/.test(text) ? new TriplineError(code, details) : new SyntaxError("The text is not JSON.");
}

function restoreNumbers(value: unknown): Value {
  if (typeof value === "string") return value.startsWith(MARK) ? parseNumber(value.slice(MARK.length)) : value;
  if (typeof value === "object" && value !== null) {
    const holder = value as Record<string, unknown>;
    for (const key of Object.keys(holder)) holder[key] = restoreNumbers(holder[key]);
  }
  return value as Value;
}

function holdsDelicateNumber(value: unknown): boolean {
  if (typeof value !== "object") return typeof value === "bigint";
  if (Array.isArray(value)) return value.some(holdsDelicateNumber);
  if (value instanceof WholeDecimal) return true;
  for (const key in value) {
    const item = (value as Record<string, unknown>)[key];
    if (typeof item !== "string" && holdsDelicateNumber(item)) return true;
  }
  return false;
}

function exactNumber(this: Record<string, unknown>, key: string, value: unknown): unknown {
  const original = this[key];
  if (typeof original === "bigint") return JSON.rawJSON(String(original));
  if (!(original instanceof WholeDecimal)) return value;
  // A decimal too large for a double was read as Infinity, which JSON can only say as another such decimal.
  const digits = String(original.value).replace("Infinity", "1e999");
  return JSON.rawJSON(digits.includes("e") ? digits : `${digits}.0`);
}
