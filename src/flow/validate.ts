import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { type FlowKey, flowKey } from "../model/execution.ts";
import { describeError, type Problem } from "../model/problem.ts";
import type { Flow } from "./compiled.ts";
import { definedTwice, loadFlowFile, refused, unreadable } from "./library/flow-file.ts";
import { listFlowFiles } from "./library/listing.ts";
import type { LoadOptions, LoadResult } from "./load.ts";
import type { Finding } from "./problems.ts";

/** Finds what is wrong only between flows, such as windows that wait for each other. Each problem names its file. */
export type CrossCheck = (flows: Flow[]) => Problem[] | Promise<Problem[]>;

export interface ValidateOptions extends Pick<LoadOptions, "catalogue" | "limits"> {
  crossChecks?: readonly CrossCheck[];
}

export interface ValidatedFile {
  file: string;
  flow: FlowKey | undefined;
  problems: Problem[];
}

/** Checks files, and folders as the service would read them: each alone, and then all together. */
export async function validatePaths(paths: readonly string[], options: ValidateOptions): Promise<ValidatedFile[]> {
  const results = new Map<string, LoadResult>();
  const seen = new Set<string>();
  for (const path of paths) {
    for (const [file, refusal] of await filesAt(path)) {
      if (!seen.has(resolve(file))) results.set(file, refusal ?? loadFlowFile(file, options));
      seen.add(resolve(file));
    }
  }

  const firstFiles = new Map<FlowKey, string>();
  const flows: Flow[] = [];
  const files = Array.from(results, ([file, { flow, name, problems }]): ValidatedFile => {
    const key = name && flowKey(name.namespace, name.id);
    const first = key && firstFiles.get(key);
    if (key && first)
      return { file, flow: key, problems: [...refused(file, definedTwice(key, first)).problems, ...problems] };
    if (key) firstFiles.set(key, file);
    if (flow) flows.push(flow);
    return { file, flow: key, problems };
  });

  for (const check of options.crossChecks ?? []) {
    for (const problem of await check(flows))
      files.find(({ file }) => file === problem.at?.file)?.problems.push(problem);
  }
  return files;
}

/** Most likely a wrong path, which must not pass for a folder of good flows. */
const NO_FILES: Finding = {
  code: "flow.no-files",
  problem: "The folder holds no .yaml or .yml file.",
  fix: "Check the path.",
};

async function filesAt(path: string): Promise<[file: string, refusal?: LoadResult][]> {
  const refusal = (file: string, cause: string): [string, LoadResult] => [file, refused(file, unreadable(cause))];
  try {
    if (!(await stat(path)).isDirectory()) return [[path]];
    const listing = await listFlowFiles(path);
    const found: [string, LoadResult?][] = [
      ...Array.from(listing.files.keys(), (file): [string] => [join(path, file)]),
      ...Array.from(listing.unreadable, ([folder, cause]) => refusal(join(path, folder), cause)),
    ];
    return found.length > 0 ? found : [[path, refused(path, NO_FILES)]];
  } catch (error) {
    return [refusal(path, describeError(error))];
  }
}
