// Java's regular expressions. They run on RE2, which reads that syntax and never backtracks, so that no text can make
// one explode. Look-arounds and back-references, which RE2 lacks, run on JavaScript's engine.
import { createRequire } from "node:module";
import type { RE2JS } from "re2js";
import { cutOffAfter } from "./cut-off.ts";
import { memo } from "./memo.ts";
import { TriplineError } from "./problem.ts";

export const PATTERN_DEADLINE_SECONDS = 1;

const LEADING_FLAGS = /^\(\?([ims]+)\)/;

let re2: typeof RE2JS | undefined;

export function loadRe2(): typeof RE2JS {
  re2 ??= createRequire(import.meta.url)("re2js").RE2JS as typeof RE2JS;
  return re2;
}

export function needsBacktracking(pattern: string): boolean {
  // What is quoted or escaped, as the backslash in `C:\\kits` is, begins neither.
  return /\(\?<?[=!]|\\[1-9k]/.test(pattern.replace(/\\Q.*?(?:\\E|$)|\\[\\(]/gs, "_"));
}

export function compileBacktracking(pattern: string): RegExp {
  const [prefix = "", flags = ""] = LEADING_FLAGS.exec(pattern) ?? [];
  // Java lets any mark be escaped. JavaScript's Unicode mode, which refuses what it does not know, does not.
  const source = pattern
    .slice(prefix.length)
    .replace(/\\([ -/:-@[-`{-~])/g, (_, mark: string) => `\\x${mark.charCodeAt(0).toString(16)}`);
  return new RegExp(source, `gu${flags}`);
}

/** The pattern that matches only a whole text, or with the flag `m` a whole line. */
export function anchored(pattern: string): string {
  const flags = LEADING_FLAGS.exec(pattern)?.[0] ?? "";
  return `${flags}^(?:${pattern.slice(flags.length)})$`;
}

/** Tells whether the pattern matches all of a short text, such as a key. Throws for a pattern with a mistake. */
export const wholeMatcher: (pattern: string) => (text: string) => boolean = memo(500, (pattern: string) => {
  if (needsBacktracking(pattern)) {
    const expression = compileBacktracking(anchored(pattern));
    return (text: string) =>
      cutOffAfter(PATTERN_DEADLINE_SECONDS * 1000, () => text.match(expression)?.[0] === text) ??
      tooSlow(pattern, text);
  }
  const expression = loadRe2().compile(pattern);
  return (text: string) => expression.testExact(text);
});

function tooSlow(pattern: string, text: string): never {
  throw new TriplineError("pattern.too-slow", {
    problem: `The regular expression "${pattern}" did not finish within ${PATTERN_DEADLINE_SECONDS} s on "${text}".`,
    fix: "Write it without look-arounds and back-references, or without one repetition inside another.",
  });
}
