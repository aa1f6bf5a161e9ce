import type { Problem } from "../model/problem.ts";

/** Starts with `file:line:column`, which editors and terminals make a link of. */
export function formatProblem({ at, severity, code, problem, fix }: Problem): string {
  const heading = [at && `${at.file}:${at.line}:${at.column}`, severity, code].filter(Boolean).join("  ");
  return [heading, problem, fix && `Fix: ${fix}`].filter(Boolean).join("\n  ");
}
