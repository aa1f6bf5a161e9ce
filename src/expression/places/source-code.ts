import { type Insert, refused, type Slot, textBefore } from "./language.ts";

// What Python and JavaScript have in common.

export function unsafeInSource(where: string): Slot {
  return refused(where, "Put it in a variable first, or pass it through env.");
}

export const WHOLE_SOURCE = refused(
  "the whole program",
  'Pass data through env or inputFiles, or add "| raw" if it is meant to be code.',
);

const IN_NAME = unsafeInSource("joined to a name, a number or another value");

/** A literal must stand alone. After an `f`, for one, a quoted text would be a format string. */
export function bareSlot(outline: string, at: number, literal: Slot): Slot {
  const neighbours = outline.charAt(at - 1) + outline.charAt(at + 1);
  return /[\p{L}\p{N}_$"'`\0]/u.test(neighbours) ? IN_NAME : literal;
}

/** A negative number is an operator and a number, which the code around it could pull apart. */
export function parenthesized(literal: string): string {
  return literal.startsWith("-") ? `(${literal})` : literal;
}

export function textInQuotes(quote: string, insert: Insert): string {
  return textBefore(quote === "'" ? "single" : "double", insert);
}
