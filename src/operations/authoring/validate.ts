import { checkDependencies } from "../../flow/dependencies.ts";
import { type CrossCheck, type ValidatedFile, validatePaths } from "../../flow/validate.ts";
import { isError } from "../../model/problem.ts";
import type { Offline } from "../offline.ts";

export interface Validation {
  /** No problem is an error. */
  valid: boolean;
  errors: number;
  warnings: number;
  files: ValidatedFile[];
}

/** Each looks at all the flows that were given, together. */
const CROSS_CHECKS: CrossCheck[] = [checkDependencies];

export async function validate(paths: string[], { catalogue, host }: Offline): Promise<Validation> {
  const files = await validatePaths(paths, { catalogue, limits: host.settings, crossChecks: CROSS_CHECKS });
  const problems = files.flatMap((file) => file.problems);
  const errors = problems.filter(isError).length;
  return { valid: errors === 0, errors, warnings: problems.length - errors, files };
}
