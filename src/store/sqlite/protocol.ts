import type { ErrorKind } from "../../model/problem.ts";
import type { Batch } from "../batch.ts";
import type { Parameters } from "../dialect.ts";

export interface ThreadOptions {
  folder: string;
  role: "writer" | "reader";
}

export type Request =
  | { type: "open" }
  | { type: "commit"; batch: Batch }
  | { type: "query"; sql: string; parameterSets: Parameters[] }
  | { type: "close" };

/** An error as plain data, since a thread's messages keep no class. `code` is set for a TriplineError. */
export interface Failure {
  problem: string;
  code?: string;
  fix?: string;
  kind?: ErrorKind;
}

/** A thread answers its requests one at a time, in order. */
export type Reply = { result: unknown } | { failure: Failure };
