import { posix } from "node:path";
import picomatch from "picomatch";
import { z } from "zod";
import { wholeMatcher } from "../../model/patterns.ts";
import { describeError } from "../../model/problem.ts";
import { compareKeys, type Listing } from "./object-store.ts";

export const regexpText = z.string().superRefine((regexp, context) => {
  try {
    wholeMatcher(regexp);
  } catch (error) {
    context.addIssue(`${describeError(error)}. For a pattern such as *.csv, use "glob".`);
  }
});

/** The keys that pick objects, in triggers and tasks alike. An object has to pass all that are set. */
export const selectionFields = {
  prefix: z.string().optional().describe("Only keys that start with this."),
  suffix: z.string().optional().describe("Only keys that end with this, such as `.csv`."),
  glob: z.string().min(1).optional().describe("Only keys that match this as a whole, such as `in/**/*.csv`."),
  regexp: regexpText.optional().describe("Only keys that match this regular expression as a whole."),
  delimiter: z.string().optional().describe("Leaves out keys that hold this after the prefix. `/` skips subfolders."),
  marker: z.string().optional().describe("Only keys that sort after this one."),
};

export type SelectionConfig = z.output<z.ZodObject<typeof selectionFields>> & { fileNameRegexp?: string };

export interface Selection {
  /** The narrowest listing that holds every selected key. */
  readonly listing: Listing & { prefix: string };
  /** Names the filter that leaves the key out; undefined when none does. */
  rejects(key: string): string | undefined;
}

export function selectionOf(config: SelectionConfig): Selection {
  const { prefix = "", suffix, glob, regexp, fileNameRegexp, delimiter, marker } = config;
  // Brackets and braces are patterns, but `(1)` and `!` are common in file names and stay text.
  const matchesGlob =
    glob && picomatch(glob.replace(/(?<!\\)[()|]/g, "\\$&"), { dot: true, nonegate: true, noextglob: true });
  const matchesKey = regexp && wholeMatcher(regexp);
  const matchesName = fileNameRegexp && wholeMatcher(fileNameRegexp);
  const [globStart = ""] = glob?.split(/[*?[{\\]/) ?? [];

  return {
    listing: { prefix: globStart.startsWith(prefix) ? globStart : prefix, delimiter: delimiter || undefined },
    rejects(key) {
      if (!key.startsWith(prefix)) return `It does not start with the prefix "${prefix}".`;
      if (suffix && !key.endsWith(suffix)) return `It does not end with the suffix "${suffix}".`;
      if (matchesGlob && !matchesGlob(key)) return `It does not match the glob "${glob}".`;
      if (matchesKey && !matchesKey(key)) return `Its whole key does not match the regexp "${regexp}".`;
      if (matchesName && !matchesName(posix.basename(key))) return `Its name does not match "${fileNameRegexp}".`;
      if (delimiter && key.includes(delimiter, prefix.length))
        return delimiter === "/"
          ? "It is in a subfolder, and those are left out."
          : `It lies beyond the delimiter "${delimiter}".`;
      if (marker && compareKeys(key, marker) <= 0) return `It does not sort after the marker "${marker}".`;
      return undefined;
    },
  };
}
