import { escapeMarkup } from "./markup.ts";
import { type Data, isData, type Value } from "./value.ts";

/** Hides the secrets in text that is about to be shown or logged. */
export interface Masker {
  mask(text: string): string;
}

export const MASK = "******";

// Hiding every "1" or "on" would ruin a log, and show the secret by the gaps it leaves.
const SHORTEST_SECRET = 3;
// A part of a secret, such as one of its lines, must be long enough not to be ordinary text.
const SHORTEST_PART = 8;
const BUCKETS = 2 ** 14;

/** Masks every text in a value, keys included. What holds no secret is given back itself, not copied. */
export function maskValue<T extends Value | undefined>(value: T, masker: Masker): T;
export function maskValue(value: Value | undefined, masker: Masker): Value | undefined {
  if (typeof value === "string") return masker.mask(value);
  if (Array.isArray(value)) return maskList(value, masker);
  if (isData(value)) return maskData(value, masker);
  if (typeof value !== "number" && typeof value !== "bigint") return value;
  const digits = String(value);
  const masked = masker.mask(digits);
  return masked === digits ? value : masked;
}

function maskList<Item extends Value | undefined>(items: Item[], masker: Masker): Item[] {
  const masked = items.map((item) => maskValue(item, masker));
  return masked.every((item, index) => Object.is(item, items[index])) ? items : masked;
}

function maskData(data: Data, masker: Masker): Data {
  const keys = Object.keys(data);
  const values = Object.values(data);
  const maskedKeys = maskList(keys, masker);
  const maskedValues = maskList(values, masker);
  if (maskedKeys === keys && maskedValues === values) return data;
  return Object.fromEntries(maskedKeys.map((key, index) => [key, maskedValues[index]]));
}

/** A masker that is told each secret, and hides it as written and in its escaped and encoded forms. */
export function createMasker(): Masker & { remember(secret: string): void; hasSecrets(): boolean } {
  const secrets = new Set<string>();
  const forms = new Set<string>();
  // The lengths of the forms, by how they begin. So neither adding a secret nor masking slows as secrets add up.
  const lengthsByStart = new Array<Set<number> | undefined>(BUCKETS);

  /** The end of the longest form that begins at `at`, or 0. */
  function endOfForm(text: string, at: number, lengths: Set<number>): number {
    let end = 0;
    for (const length of lengths) {
      if (at + length > end && at + length <= text.length && forms.has(text.slice(at, at + length))) end = at + length;
    }
    return end;
  }

  return {
    hasSecrets: () => forms.size > 0,

    remember(secret) {
      if (secret.trim().length < SHORTEST_SECRET || secrets.has(secret)) return;
      secrets.add(secret);
      for (const form of formsOf(secret)) {
        const start = bucketAt(form, 0);
        lengthsByStart[start] = (lengthsByStart[start] ?? new Set<number>()).add(form.length);
        forms.add(form);
      }
    },

    mask(text) {
      if (forms.size === 0) return text;
      let masked = "";
      let hiddenTo = 0;
      // Every position is tried, so that secrets that overlap leave nothing of each other showing.
      for (let at = 0; at <= text.length - SHORTEST_SECRET; at++) {
        const lengths = lengthsByStart[bucketAt(text, at)];
        const end = lengths ? endOfForm(text, at, lengths) : 0;
        if (end <= hiddenTo) continue;
        if (at >= hiddenTo) masked += text.slice(hiddenTo, at) + MASK;
        hiddenTo = end;
      }
      return masked + text.slice(hiddenTo);
    },
  };
}

function bucketAt(text: string, at: number): number {
  return ((text.charCodeAt(at) * 31 + text.charCodeAt(at + 1)) * 31 + text.charCodeAt(at + 2)) % BUCKETS;
}

function formsOf(secret: string): string[] {
  const lines = secret.split(/[\r\n]+/).map((line) => line.trim());
  const parts = [...lines, ...textsInJson(secret)].filter((part) => part.length >= SHORTEST_PART);
  const texts = new Set([secret, secret.trim(), ...parts]);
  return [...texts].flatMap((text) => [text, ...escapedForms(text)]).concat(base64Forms(secret));
}

/** A secret that is a JSON document, such as a key file, is used field by field. */
function textsInJson(secret: string): string[] {
  const texts: string[] = [];
  try {
    JSON.parse(secret, (_key, value: unknown) => typeof value === "string" && texts.push(value, ...value.split("\n")));
  } catch {
    // Most secrets are not JSON.
  }
  return texts;
}

function escapedForms(text: string): string[] {
  const inJson = (plain: string): string => JSON.stringify(plain).slice(1, -1);
  const json = inJson(text);
  const component = encodeURIComponent(text.toWellFormed());
  const strict = component.replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);
  return [
    json,
    inJson(json),
    json.replaceAll("/", "\\/"),
    json.replace(/[\x7f-\uffff]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`),
    json.replaceAll("'", "\\'"),
    text.replace(/['\\]/g, "\\$&"),
    text.replaceAll("'", "\\'"),
    text.replaceAll('"', '\\"'),
    text.replaceAll("'", "'\\''"),
    text.replace(/[^\w/.:@%+=-]/g, "\\$&"),
    escapeMarkup(text),
    component,
    strict,
    strict.replaceAll("%2F", "/"),
    strict.replaceAll("%20", "+"),
    encodeURI(text.toWellFormed()),
    new URLSearchParams({ "": text }).toString().slice(1),
  ];
}

/** Inside longer text, as in a Basic header, a secret encodes in one of three ways, by where it starts. */
function base64Forms(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const inner = [0, 1, 2].map((skipped) => {
    const rest = bytes.subarray(skipped);
    return rest.toString("base64").slice(0, Math.floor((rest.length * 8) / 6));
  });
  const forms = [bytes.toString("base64"), ...inner.filter((form) => form.length >= SHORTEST_PART)];
  return [...forms, ...forms.map((form) => form.replaceAll("+", "-").replaceAll("/", "_"))];
}
