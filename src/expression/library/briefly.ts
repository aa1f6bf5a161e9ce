import { createContext, Script } from "node:vm";

/** For all such work together in one turn of the event loop. */
const ALLOWANCE_MS = 20;

let spentThisTurn = 0;
let watched: { context: { work?: () => unknown }; script: Script } | undefined;

/** Runs synchronous work that may take too long for the event loop. Undefined if it had to be cut off, or not begun. */
export function briefly<Result>(work: () => Result): Result | undefined {
  if (spentThisTurn >= ALLOWANCE_MS) return undefined;
  if (spentThisTurn === 0) setImmediate(renewAllowance);
  watched ??= { context: createContext({}), script: new Script("work()") };
  watched.context.work = work;
  const start = performance.now();
  try {
    return watched.script.runInContext(watched.context, { timeout: ALLOWANCE_MS });
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  } finally {
    delete watched.context.work;
    spentThisTurn += performance.now() - start;
  }
}

function renewAllowance(): void {
  spentThisTurn = 0;
}
