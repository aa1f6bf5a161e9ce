import { parseJson, toJson } from "../../model/json.ts";
import { isData, type Value } from "../../model/value.ts";
import { Origin } from "../origin.ts";
import { HOLE, type Insert, type Language, refused, type Slot, textBefore } from "./language.ts";

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are what JSON escapes
const NEEDS_ESCAPE = /["\\\x00-\x1f\ud800-\udfff]/;
const MAY_BE_JSON = /^\s*(?:[[{"]|(?:true|false|null|-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)\s*$)/;

/** Text for between double quotes, in JSON and in the languages that share its escapes. */
export function escapeAsJson(text: string): string {
  return NEEDS_ESCAPE.test(text) ? JSON.stringify(text).slice(1, -1) : text;
}

/** What a value stands for outside quotes: text that is a JSON value is that value. */
export function literalValue({ value, text }: Insert): Value {
  if (typeof value !== "string" || !MAY_BE_JSON.test(text)) return value;
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}

const IN_STRING: Slot = { name: "inside quotes", write: (insert) => escapeAsJson(textBefore("double", insert)) };

const AS_VALUE: Slot = {
  name: "outside quotes",
  write(insert) {
    const { value, text } = insert;
    if (Number.isSafeInteger(value) || typeof value === "boolean" || insert.encoding === "json") return text;
    if (typeof value !== "string") return toJson(value);
    return literalValue(insert) === text ? `"${escapeAsJson(text)}"` : text;
  },
};

const AS_KEY: Slot = {
  name: "a key",
  write(insert) {
    const value = literalValue(insert);
    return JSON.stringify(typeof value === "string" ? value : insert.text);
  },
};

/** The whole body, or part of a body that is not JSON at all. */
const AS_DOCUMENT: Slot = {
  name: "outside any JSON",
  write: ({ value, text }) => (isData(value) || Array.isArray(value) ? toJson(value) : text),
};

export const AFTER_BACKSLASH = refused("right after a backslash", "Double the backslash, or remove it.");

const TOKEN = /"(?:[^"\\]+|\\[\s\S]?)*"?|[[\]{}]|\0(?:\s*:)?/g;

/** The slots inside a quoted string whose escapes begin with a backslash. */
export function slotsInString(string: string, slot: Slot): Slot[] {
  const marks = string.match(/\\[\s\S]|\0/g) ?? [];
  return marks.filter((mark) => mark.endsWith(HOLE)).map((mark) => (mark === HOLE ? slot : AFTER_BACKSLASH));
}

function slots(outline: string): Slot[] {
  const found: Slot[] = [];
  let depth = 0;
  for (const { 0: token } of outline.matchAll(TOKEN)) {
    if (token.startsWith('"')) {
      const isProse = depth === 0 && token.length !== outline.trim().length;
      for (const slot of slotsInString(token, IN_STRING)) found.push(isProse ? AS_DOCUMENT : slot);
    } else if (token.startsWith(HOLE)) {
      const inJson = token === HOLE ? AS_VALUE : AS_KEY;
      found.push(depth === 0 ? AS_DOCUMENT : inJson);
    } else {
      depth = Math.max(0, depth + ("[{".includes(token) ? 1 : -1));
    }
  }
  return found;
}

export const json: Language = { slots, trusts: Origin.raw, hasNull: true, splitsLeadingJoin: true };
