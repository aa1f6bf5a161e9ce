import { findFileUris, mayRead } from "../model/file-uri.ts";
import { toJson } from "../model/json.ts";
import type { Data } from "../model/value.ts";
import type { ExecutionFacts } from "./new-execution.ts";

/** The files named in `values` that the execution may read, and so may hand on. */
export function readableFiles(execution: ExecutionFacts, values: Data | undefined): string[] {
  return values ? findFileUris(toJson(values)).filter((uri) => mayRead(execution, uri)) : [];
}
