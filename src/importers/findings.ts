import { describeError, type Problem, type SourceLocation, TriplineError } from "../model/problem.ts";
import type { Draft } from "./draft.ts";

/** What an importer made of its files. */
export class Findings {
  readonly drafts: Draft[] = [];
  /** About what did not become a draft. */
  readonly problems: Problem[] = [];
  readonly passedOver: string[] = [];

  /** Records why `work` could not be done, so that the rest is still imported. */
  attempt<T>(at: SourceLocation, subject: string | undefined, work: () => T): T | undefined {
    try {
      return work();
    } catch (error) {
      const isFromSystem = error instanceof Error && "syscall" in error;
      if (!(error instanceof TriplineError) && !isFromSystem) throw error;
      const { code, problem, fix } = error instanceof TriplineError ? error : unreadable(describeError(error));
      this.problems.push({ code, severity: "error", at, problem: subject ? `${subject}: ${problem}` : problem, fix });
      return undefined;
    }
  }
}

export function startOf(file: string, line = 1): SourceLocation {
  return { file, line, column: 1 };
}

export function unreadable(problem: string, fix = "Check the path and its permissions."): TriplineError {
  return new TriplineError("import.unreadable", { problem, fix });
}
