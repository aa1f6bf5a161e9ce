import { andThen } from "../model/maybe.ts";
import { anchored } from "../model/patterns.ts";
import { TriplineError } from "../model/problem.ts";
import type { MaybePromise } from "../model/value.ts";
import { Budget, type TemplateLimits } from "./budget.ts";
import { Fault } from "./errors.ts";
import { findMatches } from "./library/regex-engine.ts";

/** Whether a Java regular expression matches all of the text, within the bounds that a template's would have. */
export function matchesWhole(pattern: string, text: string, limits: TemplateLimits): MaybePromise<boolean> {
  try {
    const found = andThen(
      findMatches(anchored(pattern), text, 1, new Budget(limits)),
      ([match]) => match?.[0] === text,
    );
    return found instanceof Promise ? found.catch(rethrow) : found;
  } catch (error) {
    return rethrow(error);
  }
}

function rethrow(error: unknown): never {
  throw error instanceof Fault
    ? new TriplineError("pattern.failed", { problem: error.message, fix: error.fix })
    : error;
}
