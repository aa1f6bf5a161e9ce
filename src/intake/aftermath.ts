import type { Ending, ExecutionFacts } from "../flow/new-execution.ts";
import type { MaybePromise } from "../model/value.ts";
import type { Change } from "../store/rules/index.ts";
import { settlement } from "./cursors/settle.ts";
import { hasFollowUp, scheduleFollowUp } from "./follow-up.ts";
import { executionNotice } from "./notices/execution-notice.ts";
import type { IntakeParts } from "./parts.ts";
import { pauseTrigger } from "./trigger-jobs.ts";

/** What an execution's end means for triggers. It is stored in the same transaction as that end. */
export function aftermath(
  { listeners }: IntakeParts,
  execution: ExecutionFacts,
  { state, outputs }: Ending,
): MaybePromise<Change[]> {
  const { id, flow, trigger } = execution;
  const changes: Change[] = [];
  if (trigger?.stopAfter.includes(state)) {
    const because = `Execution ${id} ended ${state}, which is listed in stopAfter.`;
    changes.push(...pauseTrigger({ flow: flow.key, triggerId: trigger.id }, because));
  }
  // A RETRIED execution hands its event on to the next.
  if (state !== "RETRIED" && hasFollowUp(execution)) changes.push(...scheduleFollowUp(execution, state));
  if (state !== "RETRIED") changes.push(...settlement(execution, state));
  const notice = executionNotice(listeners, execution, state, outputs);
  if (notice) changes.push(notice);
  return changes;
}
