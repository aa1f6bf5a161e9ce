import { readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { DEFAULT_LIMITS } from "../../model/limits.ts";
import { describeError } from "../../model/problem.ts";
import { type LoadOptions, type LoadResult, loadFlow, tooLarge } from "../load.ts";
import type { Finding } from "../problems.ts";
import { NAMESPACE_FILES } from "./listing.ts";

export function namespaceFolderBeside(file: string): string {
  return resolve(join(dirname(file), NAMESPACE_FILES));
}

/** A file that cannot be read is a problem like any other. Reading takes far less time than the parsing after it. */
export function loadFlowFile(
  file: string,
  { catalogue, limits = DEFAULT_LIMITS }: Pick<LoadOptions, "catalogue" | "limits">,
): LoadResult {
  let source: string;
  try {
    const { size } = statSync(file);
    if (size > limits.maxFlowSize) return refused(file, tooLarge(size, limits));
    source = readFileSync(file, "utf8");
  } catch (error) {
    return refused(file, unreadable(describeError(error)));
  }
  return loadFlow(source, { catalogue, limits, file, namespaceFolder: namespaceFolderBeside(file) });
}

export function unreadable(cause: string): Finding {
  return {
    code: "flow.unreadable",
    problem: `It cannot be read: ${cause}.`,
    fix: "Check the path and its permissions.",
  };
}

export function refused(file: string, finding: Finding): LoadResult {
  return { flow: undefined, problems: [{ severity: "error", at: { file, line: 1, column: 1 }, ...finding }] };
}

export function definedTwice(key: string, firstFile: string): Finding {
  return {
    code: "flow.duplicate-flow",
    problem: `The flow ${key} is already defined in ${firstFile}.`,
    fix: 'Change the "id" in one of the files, or remove one.',
  };
}
