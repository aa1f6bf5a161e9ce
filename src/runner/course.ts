import type { Ending } from "../flow/new-execution.ts";
import { describeError } from "../model/problem.ts";
import { type FinalState, succeeded } from "../model/states.ts";
import type { Data } from "../model/value.ts";
import { PREPARED_KEY, VERDICT_KEY } from "../store/journal-keys.ts";
import type { Execution } from "./execution.ts";
import type { Frame } from "./frame.ts";
import { planSuccessor } from "./retry.ts";
import { ExecutionScope } from "./scope.ts";
import { handOverIfOurs } from "./setback.ts";
import { runHandlers, runTasks } from "./step.ts";
import { windUp } from "./wind-up.ts";

/** Takes an execution through its flow, from the first task to the last of `afterExecution`. */
export async function runCourse(execution: Execution): Promise<Ending> {
  const { flow, journal } = execution;
  const frame: Frame = { path: "", retry: flow.retry };
  const decided = journal.get<Ending>(VERDICT_KEY);
  const verdict = decided ?? (await reachVerdict(execution, frame));
  if (flow.afterExecution.length === 0 || verdict.state === "RETRIED") return verdict;

  // The halt that led to the verdict is spent.
  if (decided && (execution.halt?.fromInside || execution.halt?.state === decided.state)) execution.halt = undefined;
  execution.verdict = verdict;
  journal.put(VERDICT_KEY, verdict);
  journal.require();
  await runTasks(execution, flow.afterExecution, frame);
  if (execution.halt) await windUp(execution, execution.halt);
  return verdict;
}

async function reachVerdict(execution: Execution, frame: Frame): Promise<Ending> {
  const { flow, parts } = execution;
  const preparation = parts.triggers.beforeTasks(execution);
  const prepared = !preparation || (await prepare(execution, preparation));
  let state: FinalState = prepared ? await runTasks(execution, flow.tasks, frame) : "FAILED";
  if (flow.errors.length + flow.finally.length > 0) state = await runHandlers(execution, state, flow, frame);

  const { halt } = execution;
  if (halt) {
    state = halt.state;
    execution.log(state === "FAILED" ? "ERROR" : "INFO", halt.reason);
    await windUp(execution, halt);
    if (halt.retryAt !== undefined) await planSuccessor(execution, halt);
  }
  // A branch that was under way beside a failure, when the process died, is not started again.
  if (!halt && execution.job.fence.epoch > 1) execution.taskRuns.closeOpen("CANCELLED");
  return flow.outputs ? withOutputs(execution, state) : { state };
}

async function prepare(execution: Execution, preparation: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
  const { journal } = execution;
  if (execution.halt || journal.entries.has(PREPARED_KEY)) return journal.get(PREPARED_KEY) === true;
  try {
    await execution.waits.busy(preparation(execution.abort.signal));
    journal.put(PREPARED_KEY, true);
  } catch (error) {
    await handOverIfOurs(execution, error);
    execution.log("ERROR", describeError(error));
    journal.put(PREPARED_KEY, false);
  }
  journal.require();
  return journal.get(PREPARED_KEY) === true;
}

async function withOutputs(execution: Execution, state: FinalState): Promise<Ending> {
  let outputs: Data | undefined;
  try {
    outputs = await execution.flow.outputs?.render(new ExecutionScope(execution));
  } catch (error) {
    await handOverIfOurs(execution, error);
    // After a failure, outputs that name tasks which never ran are no news.
    if (!succeeded(state)) return { state };
    execution.log("ERROR", describeError(error));
    return { state: "FAILED" };
  }
  if (outputs && execution.flow.secrets.outputs.length > 0) await execution.secrets.sealSourcesOf(outputs);
  return { state, outputs };
}
