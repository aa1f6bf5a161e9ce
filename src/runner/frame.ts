import type { RetryPolicy, TaskRun } from "../model/execution.ts";
import type { Data } from "../model/value.ts";
import type { Branch } from "../plugin/control.ts";
import type { Deadline } from "./deadline.ts";

/** Where in the flow a list of tasks runs: what the controls around it have handed down. */
export interface Frame {
  readonly outer?: Frame;
  /** The run of the control that these tasks are the children of. */
  readonly container?: TaskRun;
  /** The iterations of the loops around them, such as `.3.0`. With a task's id it names one task run. */
  readonly path: string;
  readonly loopValues?: string[];
  readonly branch?: Branch;
  readonly variables?: Data;
  readonly sharedFolder?: string;
  readonly retry?: RetryPolicy;
  readonly deadline?: Deadline;
  /** The isolated branches around them, outermost first. */
  readonly isolatedIn?: string[];
  /** They are inside a `finally`, which only a stop from outside prevents. */
  readonly cleansUp?: boolean;
}

export function innerFrame(
  outer: Frame,
  given: Pick<Frame, "container" | "retry" | "deadline">,
  branch?: Branch,
): Frame {
  const path = branch?.iteration === undefined ? outer.path : `${outer.path}.${branch.iteration}`;
  const loopValues = branch?.value === undefined ? outer.loopValues : [...(outer.loopValues ?? []), branch.value];
  return {
    ...given,
    outer,
    branch,
    path,
    loopValues: branch?.isolated ? undefined : loopValues,
    isolatedIn: branch?.isolated
      ? [...(outer.isolatedIn ?? []), `${given.container?.taskId}${path}`]
      : outer.isolatedIn,
    cleansUp: outer.cleansUp,
    variables: branch?.variables ? { ...outer.variables, ...branch.variables } : outer.variables,
    sharedFolder: branch?.sharedFolder ?? outer.sharedFolder,
  };
}
