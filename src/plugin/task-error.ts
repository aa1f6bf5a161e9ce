import { type ErrorDetails, TriplineError } from "../model/problem.ts";
import type { Data } from "../model/value.ts";

/** Fails a task's attempt. Its outputs, such as an exit code, stay readable by `errors` tasks. */
export class TaskError extends TriplineError {
  readonly outputs: Data | undefined;

  constructor(code: string, details: ErrorDetails & { outputs?: Data }) {
    super(code, details);
    this.outputs = details.outputs;
  }
}
