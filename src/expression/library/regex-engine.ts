import type { RE2JS } from "re2js";
import { compileBacktracking, loadRe2, needsBacktracking, PATTERN_DEADLINE_SECONDS } from "../../model/patterns.ts";
import { describeError } from "../../model/problem.ts";
import type { MaybePromise } from "../../model/value.ts";
import type { Budget } from "../budget.ts";
import { Fault } from "../errors.ts";
import { briefly } from "./briefly.ts";
import { StoppableThread } from "./stoppable-thread.ts";

// A search that is not soon done starts again in a thread, against a deadline.

/** In RE2's instructions: a few milliseconds. */
const MOST_UNWATCHED_WORK = 200_000;
const MOST_CACHED_PATTERNS = 500;
const STEPS_PER_MATCH = 10;

const PLAIN_TEXT = /^(?:[^\\^$.|?*+()[\]{}]|\\[^\w\s]|\\[nrt])+$/;

export type Match = RegExpMatchArray;

interface Search {
  /** Text is for RE2. */
  pattern: string | RegExp;
  text: string;
  most: number;
}

const compiled = new Map<string, RE2JS>();

const thread = new StoppableThread<Search, Match[] | { mistake: string }>({
  name: "The regular expression",
  library: "re2js",
  deadlineSeconds: PATTERN_DEADLINE_SECONDS,
  prepare: `({ RE2JS }) => ({ pattern, text, most }) => {
    try {
      const found = [];
      for (const match of pattern instanceof RegExp ? text.matchAll(pattern) : RE2JS.compile(pattern).matchAll(text)) {
        // Each match would carry a copy of the whole text back.
        match.input = undefined;
        if (found.push(match) >= most) break;
      }
      return found;
    } catch (error) {
      return { mistake: error.message };
    }
  }`,
});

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
  const inThread = async (expression: string | RegExp): Promise<Match[]> => {
    const { answer, milliseconds } = await thread.ask({ pattern: expression, text, most });
    budget.spendTime(milliseconds);
    if ("mistake" in answer) throw invalid(pattern, answer.mistake);
    return collect(answer);
  };
  if (PLAIN_TEXT.test(pattern)) return collect(text.matchAll(new RegExp(pattern, "g")));

  budget.spend(100 + text.length + pattern.length * 100);
  if (needsBacktracking(pattern)) {
    const expression = compiling(pattern, compileBacktracking);
    return paying(budget, () => collect(text.matchAll(expression))) ?? inThread(expression);
  }

  // Loaded here, since loading must not be cut off.
  const engine = loadRe2();
  const known = compiled.get(pattern);
  if (known && mostWork(known, text, most) <= MOST_UNWATCHED_WORK) return collect(known.matchAll(text));

  // A search that is cut off may leave the engine's state half changed, so only one that ends is kept.
  compiled.delete(pattern);
  if (compiled.size >= MOST_CACHED_PATTERNS) compiled.clear();
  const search = (): Match[] => {
    const expression = known ?? compiling(pattern, (source) => engine.compile(source));
    const matches = collect(expression.matchAll(text));
    compiled.set(pattern, expression);
    return matches;
  };
  return paying(budget, search) ?? inThread(pattern);
}

/** To settle on one match, even RE2 may read all the rest of the text. */
function mostWork(expression: RE2JS, text: string, most: number): number {
  return expression.programSize() * text.length * Math.min(most, text.length);
}

function paying(budget: Budget, search: () => Match[]): Match[] | undefined {
  const start = performance.now();
  const matches = briefly(search);
  budget.spendTime(performance.now() - start);
  return matches;
}

function compiling<Expression>(pattern: string, compile: (pattern: string) => Expression): Expression {
  try {
    return compile(pattern);
  } catch (error) {
    throw invalid(pattern, describeError(error));
  }
}

function invalid(pattern: string, mistake: string): Fault {
  const fix = "To match a mark such as . ( [ | + or *, put a backslash before it.";
  return new Fault(`"${pattern}" is not a valid regular expression: ${mistake}.`, fix);
}
