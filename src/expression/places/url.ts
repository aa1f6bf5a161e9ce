import { Fault } from "../errors.ts";
import { Origin } from "../origin.ts";
import {
  AS_WHOLE_BODY,
  everyHole,
  HOLE,
  type Insert,
  isWhole,
  type Language,
  restricted,
  type Slot,
} from "./language.ts";

const PARTS = /^(?<scheme>\s*(?:[^/?#:]*:[/\\]{2})?)(?<user>[^/?#]*@)?(?<host>[^/?#]*)(?<path>[^?#]*)(?<rest>.*)$/s;
const DOT_SEGMENT = /\/(?:\.|%2e){1,2}(?=\/|\s*$)/gi;

type Parts = Record<"scheme" | "user" | "host" | "path" | "rest", string | undefined>;

function encoded(insert: Insert, encode: (text: string) => string): string {
  return insert.encoding === "url" || insert.isPlainWord ? insert.text : encode(insert.text.toWellFormed());
}

function encodeKeepingSlashes(text: string): string {
  return encodeURIComponent(text).replaceAll("%2F", "/");
}

// One name for both, so that a loop may choose between "?" and "&" without its values being refused as uncertain.
const ENCODED = "in the path or the query";

const AS_COMPONENT: Slot = { name: ENCODED, write: (insert) => encoded(insert, encodeURIComponent) };

const IN_PATH: Slot = {
  name: ENCODED,
  write: (insert) => encoded(insert, encodeKeepingSlashes),
};

const HOST_FIX =
  "A host name is letters, digits, dots and hyphens. To give a whole address, begin the URL with the expression.";
const IN_SCHEME = restricted("in the URL's scheme", /^[a-z]*$/i, "Give http or https.");
const IN_HOST = restricted("in the URL's host", /^[\w.-]*$/, HOST_FIX);
const AS_HOST = restricted("the URL's host", /^(?:[\w.-]+|\[[\da-f:]+\])(?::\d+)?$/i, HOST_FIX);
const HOST_ENDING = restricted("at the end of the URL's host", /^[\w-]*$/, 'Put a "/" before it if it is a path.');

/** As in `{{ base }}{{ path }}`: the value may begin the path, but may not move the host to another domain. */
const AFTER_HOST: Slot = {
  name: HOST_ENDING.name,
  write: (insert, variables) => (insert.text.startsWith("/") ? IN_PATH : HOST_ENDING).write(insert, variables),
};

function hostSlots(host: string): Slot[] {
  if (host === HOLE) return [AS_HOST];
  const slots = everyHole(IN_HOST)(host);
  if (/[^\0.:-]\0\s*$/.test(host)) slots[slots.length - 1] = AFTER_HOST;
  return slots;
}

function partsOf(url: string): Parts {
  return PARTS.exec(url)?.groups as Parts;
}

function slots(outline: string): Slot[] {
  const { scheme = "", user = "", host = "", path = "", rest = "" } = partsOf(outline);
  const asComponents = everyHole(AS_COMPONENT);
  return [
    everyHole(IN_SCHEME)(scheme),
    asComponents(user),
    hostSlots(host),
    everyHole(IN_PATH)(path),
    asComponents(rest),
  ].flat();
}

function dotSegments(url: string): number {
  return partsOf(url).path?.match(DOT_SEGMENT)?.length ?? 0;
}

function verify(text: string, outline: string): void {
  if (dotSegments(text) <= dotSegments(outline)) return;
  throw new Fault(
    'A value puts ".." or "." in the URL\'s path, which would lead to another address.',
    undefined,
    "unsafe",
  );
}

export const url: Language = { slots, verify, trusts: Origin.raw, trustsLeadingValue: true, splitsLeadingJoin: true };

const formSlots = everyHole(AS_COMPONENT);

/** A body of the type `application/x-www-form-urlencoded`. */
export const form: Language = {
  slots: (outline) => (isWhole(outline) ? [AS_WHOLE_BODY] : formSlots(outline)),
  trusts: Origin.raw,
  splitsLeadingJoin: true,
};
