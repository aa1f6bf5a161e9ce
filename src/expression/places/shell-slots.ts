import { Fault } from "../errors.ts";
import { type Insert, refused, type Slot, textBefore } from "./language.ts";

// Linux allows 128 KiB for one variable, and that includes its name.
const LARGEST_VALUE = 128 * 1024 - 32;

/** A shell never reads a variable's content as source, so even a wrong guess about quoting runs nothing. */
function throughVariable(name: string, before: string, after: string, textOf = ({ text }: Insert) => text): Slot {
  return {
    name,
    write(insert, variables) {
      const text = textOf(insert);
      const fix = "Pass it as a file, through inputFiles.";
      if (text.includes("\0")) throw new Fault("The value holds a NUL, which no command can be given.", fix, "unsafe");
      if (Buffer.byteLength(text) > LARGEST_VALUE) {
        throw new Fault("The value is too large for a command, which takes up to 128 KiB.", fix, "limit");
      }
      return `${before}\${${variables.add(text)}}${after}`;
    },
  };
}

export const UNQUOTED = throughVariable("outside quotes", '"', '"');
export const IN_SINGLE_QUOTES = throughVariable("in single quotes", `'"`, `"'`, (insert) =>
  textBefore("shell", insert),
);
export const IN_DOLLAR_QUOTES = throughVariable("in $'...'", `'"`, `"$'`, (insert) => textBefore("single", insert));
export const IN_DOUBLE_QUOTES = throughVariable("in double quotes", "", "", (insert) => textBefore("double", insert));
export const IN_HERE_DOCUMENT = throughVariable("in a here-document", "", "");

const USE_ENV = 'Pass it through env and read it as a variable, or add "| raw" if it is meant to be code.';

export function unsafe(where: string): Slot {
  return refused(where, USE_ENV);
}

export const AFTER_DOLLAR = refused('right after a "$"', "Write \\$ for a dollar sign, or pass the value through env.");
export const IN_ARITHMETIC = unsafe("in shell arithmetic");
export const IN_QUOTED_HERE_DOCUMENT = refused(
  "in a quoted here-document",
  "Take the quotes off the here-document's delimiter, or pass the value through env or inputFiles.",
);
