import { createContext, Script } from "node:vm";
import type { RE2JS } from "re2js";
import { andThen } from "../../model/maybe.ts";
import { describeError } from "../../model/problem.ts";
import type { MaybePromise } from "../../model/value.ts";
import type { Budget } from "../budget.ts";
import { Fault } from "../errors.ts";
import { onFirstUse } from "./builtin.ts";

// Patterns run on RE2, which reads Java's syntax and never backtracks, so no event can make a pattern explode.
// Look-arounds and back-references, which RE2 lacks, run on JavaScript's engine against a deadline.

const DEADLINE_MS = 1000;
/** Finding every match can take time that grows with the square of the length, even on RE2. */
const LONGEST_UNWATCHED_TEXT = 1000;
const MOST_CACHED_PATTERNS = 500;
const STEPS_PER_MATCH = 10;

const PLAIN_TEXT = /^(?:[^\\^$.|?*+()[\]{}]|\\[^\w\s]|\\[nrt])+$/;
const NEEDS_BACKTRACKING = /\(\?<?[=!]|\\[1-9k]/;

export type Match = RegExpMatchArray;

const loadRe2 = onFirstUse(() => import("re2js"));
const compiled = new Map<string, RE2JS>();

/** The first `most` matches of a Java regular expression. */
export function findMatches(pattern: string, text: string, most: number, budget: Budget): MaybePromise<Match[]> {
  const collect = (matches: Iterable<Match>): Match[] => {
    const found: Match[] = [];
    for (const match of matches) {
      budget.spend(STEPS_PER_MATCH);
      if (found.push(match) >= most) break;
    }
    return found;
  };
  if (PLAIN_TEXT.test(pattern)) return collect(text.matchAll(new RegExp(pattern, "g")));

  budget.spend(100 + text.length + pattern.length * 100);
  if (NEEDS_BACKTRACKING.test(pattern)) {
    const expression = compiling(pattern, backtracking);
    return withinDeadline(() => collect(text.matchAll(expression)), budget);
  }
  return andThen(loadRe2(), ({ RE2JS }) => {
    if (compiled.size >= MOST_CACHED_PATTERNS) compiled.clear();
    const expression = compiled.get(pattern) ?? compiling(pattern, (source) => RE2JS.compile(source));
    const search = (): Match[] => collect(expression.matchAll(text));
    // A search that is cut off may leave the engine's state half changed.
    compiled.delete(pattern);
    const matches = text.length <= LONGEST_UNWATCHED_TEXT ? search() : withinDeadline(search, budget);
    compiled.set(pattern, expression);
    return matches;
  });
}

function backtracking(pattern: string): RegExp {
  const [prefix = "", flags = ""] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  // Java lets any mark be escaped. JavaScript's Unicode mode, which refuses what it does not know, does not.
  const source = pattern
    .slice(prefix.length)
    .replace(/\\([ -/:-@[-`{-~])/g, (_, mark: string) => `\\x${mark.charCodeAt(0).toString(16)}`);
  return new RegExp(source, `gu${flags}`);
}

function compiling<Expression>(pattern: string, compile: (pattern: string) => Expression): Expression {
  try {
    return compile(pattern);
  } catch (error) {
    const fix = "To match a mark such as . ( [ | + or *, put a backslash before it.";
    throw new Fault(`"${pattern}" is not a valid regular expression: ${describeError(error)}.`, fix);
  }
}

let watched: { context: { work?: () => unknown }; script: Script } | undefined;

function withinDeadline<T>(work: () => T, budget: Budget): T {
  watched ??= { context: createContext({}), script: new Script("work()") };
  watched.context.work = work;
  const start = performance.now();
  try {
    return watched.script.runInContext(watched.context, { timeout: DEADLINE_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    throw new Fault(
      "The regular expression takes more than a second on this text.",
      "Simplify it, or use a script task.",
      "limit",
    );
  } finally {
    delete watched.context.work;
    budget.spendTime(performance.now() - start);
  }
}
