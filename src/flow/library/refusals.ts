import type { FlowKey } from "../../model/execution.ts";
import type { FlowHead } from "../../model/flow-record.ts";
import { describeProblem, type ErrorKind, isError, type Problem, TriplineError } from "../../model/problem.ts";
import { isLive } from "./records.ts";

/** A change that comes through the API. */
export interface Edit {
  /** The flow that is meant, which must exist. */
  key?: FlowKey;
  /** The revision that the person started from, or 0 for a new flow. Without it, the last to save wins. */
  expectedRevision?: number;
  by?: string;
}

export class InvalidFlow extends TriplineError {
  constructor(readonly problems: Problem[]) {
    const errors = problems.filter(isError);
    super("flow.invalid", { problem: errors.map(describeProblem).join("\n") });
  }
}

/** Throws unless the API may make this change to the flow as it is now. */
export function checkEdit(key: FlowKey, head: FlowHead | undefined, { key: meant, expectedRevision }: Edit): void {
  const revision = isLive(head) ? head.revision : 0;
  if (meant !== undefined && meant !== key) {
    refuse(
      "flow.renamed",
      "invalid",
      `This is the flow ${meant}, but the YAML says ${key}.`,
      "To rename a flow, create the new one and delete the old.",
    );
  }
  if (meant !== undefined && revision === 0) {
    refuse("flow.not-found", "not-found", `There is no flow ${key}.`, "Check its namespace and id.");
  }
  if (isLive(head) && head.file !== null) {
    refuse(
      "flow.owned-by-file",
      "conflict",
      `The flow ${key} belongs to the file ${head.file}.`,
      "Change or remove that file instead.",
    );
  }
  if (expectedRevision === undefined || expectedRevision === revision) return;
  if (expectedRevision === 0)
    refuse("flow.exists", "conflict", `The flow ${key} already exists.`, "Update it, or choose another id.");
  refuse(
    "flow.changed",
    "conflict",
    `The flow ${key} was ${revision === 0 ? "removed" : `saved as revision ${revision}`} after you opened revision ${expectedRevision}.`,
    "Open it again and redo your change.",
  );
}

function refuse(code: string, kind: ErrorKind, problem: string, fix: string): never {
  throw new TriplineError(code, { kind, problem, fix });
}
