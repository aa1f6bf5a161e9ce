export interface SourceLocation {
  file: string;
  line: number;
  column: number;
}

/** Something wrong, as data, so that the CLI, the API and the UI all say the same: where, why and what to do. */
export interface Problem {
  /** Stable, such as `flow.unknown-key`. */
  code: string;
  severity: "error" | "warning";
  at?: SourceLocation;
  problem: string;
  fix?: string;
}

export function isError({ severity }: Pick<Problem, "severity">): boolean {
  return severity === "error";
}

/** On one line, for a log or an error's message. */
export function describeProblem({ at, problem, fix }: Problem): string {
  return [at && `${at.file}:${at.line}:${at.column}:`, problem, fix].filter(Boolean).join(" ");
}

/** Whose fault an error is. It decides the HTTP status, and whether trying again can help. */
export type ErrorKind =
  "invalid" | "not-found" | "conflict" | "too-large" | "too-many" | "unauthorized" | "forbidden" | "unavailable";

export interface ErrorDetails {
  problem: string;
  fix?: string;
  kind?: ErrorKind;
  cause?: unknown;
}

/** An error written for the user. It is shown without a stack trace. */
export class TriplineError extends Error {
  readonly problem: string;
  readonly fix: string | undefined;
  readonly kind: ErrorKind;

  constructor(
    readonly code: string,
    { problem, fix, kind = "invalid", cause }: ErrorDetails,
  ) {
    super(fix ? `${problem} ${fix}` : problem, { cause });
    this.problem = problem;
    this.fix = fix;
    this.kind = kind;
  }
}

/** Whether trying again later may cure it. */
export function isUnavailable(error: unknown): boolean {
  return error instanceof TriplineError && error.kind === "unavailable";
}

/** What was asked is at fault, so trying again would not help. */
export function isRefusal(error: unknown): boolean {
  return error instanceof TriplineError && !isUnavailable(error);
}

/** One line on what went wrong, for anything thrown. */
export function describeError(error: unknown): string {
  // Node reports a refused connection to a name with several addresses as an AggregateError with no message.
  if (error instanceof AggregateError && !error.message) return describeError(error.errors[0]);
  return error instanceof Error ? error.message || error.name : String(error);
}
