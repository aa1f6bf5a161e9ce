import type { Value } from "../../model/value.ts";
import { Fault } from "../errors.ts";
import type { Encoding, Origin } from "../origin.ts";
import { describeValue } from "../values/print.ts";

/**
 * Stands for a value in an outline: the author's text with the values taken out. A language reads only outlines,
 * so nothing in a value can change how the text around it is understood.
 */
export const HOLE = "\0";

export function outlineOf(texts: readonly string[]): string {
  return texts.map((text) => text.replaceAll(HOLE, "\ufffd")).join(HOLE);
}

/** One value is all that there is. */
export function isWhole(outline: string): boolean {
  return outline.trim() === HOLE;
}

/** A value on its way into a slot. */
export interface Insert {
  value: Value;
  text: string;
  origin: Origin;
  encoding: Encoding | undefined;
  /** It means nothing in a URL or a path, whatever stands next to it. Only told to a language that has `verify`. */
  isPlainWord: boolean;
}

export interface Variables {
  /** Passes the text beside the source, and returns the name that it goes by. */
  add(text: string): string;
}

/** One way of writing a value, right for one kind of position. */
export interface Slot {
  /** Completes "The value is ...". */
  name: string;
  write(insert: Insert, variables: Variables): string;
  /** Set where no value can be written safely. */
  refusal?: Fault;
}

export interface Language {
  /** A slot for each hole. */
  slots(outline: string): Slot[];
  /** Values up to this origin count as text. */
  trusts: Origin;
  /** It has a way to write null. */
  hasNull?: boolean;
  /** A value that comes first counts as text too. */
  trustsLeadingValue?: boolean;
  /** The parts of a leading `a ~ b` are placed one by one, since as a whole it would pass unescaped. */
  splitsLeadingJoin?: boolean;
  /** Checks what only shows once the values are in. Not called when all are plain words. */
  verify?(text: string, outline: string): void;
}

export function refused(name: string, fix: string): Slot {
  const refusal = new Fault(`The value is ${name}, where it cannot be kept from turning into code.`, fix, "unsafe");
  return {
    name,
    refusal,
    write() {
      throw refusal;
    },
  };
}

/** Takes a value as it is if it is `allowed`, and fails for any other. */
export function restricted(name: string, allowed: RegExp, fix: string): Slot {
  return {
    name,
    write({ text }) {
      if (allowed.test(text)) return text;
      throw new Fault(`The value is ${name}, which cannot hold ${describeValue(text)}.`, fix, "unsafe");
    },
  };
}

export const AS_WHOLE_BODY: Slot = { name: "the whole body", write: ({ text }) => text };

export function everyHole(slot: Slot): Language["slots"] {
  return (outline) => new Array<Slot>(outline.split(HOLE).length - 1).fill(slot);
}

export const QUOTE_ESCAPES = {
  single: ["'", "\\'"],
  double: ['"', '\\"'],
  shell: ["'", "'\\''"],
} as const;

/**
 * The text without the `escapeChar` that the template applied for this place. The slot then escapes it in full,
 * since that filter leaves backslashes and line breaks as they are.
 */
export function textBefore(type: keyof typeof QUOTE_ESCAPES, { text, encoding }: Insert): string {
  if (encoding !== type) return text;
  const [plain, escaped] = QUOTE_ESCAPES[type];
  return text.replaceAll(escaped, plain);
}
