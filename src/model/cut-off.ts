import { createContext, Script } from "node:vm";

let watched: { context: { work?: () => unknown }; script: Script } | undefined;

/** Runs synchronous work, and gives undefined if it had to be cut off after so many milliseconds. */
export function cutOffAfter<Result>(timeout: number, work: () => Result): Result | undefined {
  watched ??= { context: createContext({}), script: new Script("work()") };
  watched.context.work = work;
  try {
    return watched.script.runInContext(watched.context, { timeout });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    delete watched.context.work;
  }
}
