import { planExecution } from "../flow/new-execution.ts";
import { FlowScope } from "../flow/scope.ts";
import { attemptCount, nextAttemptAt, type RetryPolicy } from "../model/execution.ts";
import type { Execution, Halt } from "./execution.ts";
import type { Step } from "./step.ts";

/** Follows `policy` after a failed attempt. Gives true if this task run is to be attempted again. */
export function planRetry(step: Step, policy: RetryPolicy): boolean {
  const { execution, taskRun, frame } = step;
  if (policy.behavior === "CREATE_NEW_EXECUTION") {
    exitForSuccessor(execution, policy);
    return false;
  }
  const now = execution.now();
  taskRun.firstTriedAt ??= taskRun.attempts.at(-1)?.startedAt ?? now;
  const retryAt = nextAttemptAt(policy, {
    attempts: attemptCount(taskRun) - (taskRun.attemptsBeforeRestart ?? 0),
    firstStartedAt: taskRun.firstTriedAt,
    now,
  });
  if (retryAt === undefined || retryAt >= (frame.deadline?.time ?? Infinity)) return false;
  taskRun.retryAt = retryAt;
  step.show("RETRYING");
  execution.journal.require();
  execution.journal.noteAdvance();
  return true;
}

/** The executions that have tried so far, this one included. */
function triesOf({ particulars, createdAt }: Execution): { attempts: number; firstStartedAt: number } {
  const { attempts = 0, firstStartedAt = createdAt } = particulars.retried ?? {};
  return { attempts: attempts + 1, firstStartedAt };
}

function exitForSuccessor(execution: Execution, policy: RetryPolicy): void {
  const retryAt = nextAttemptAt(policy, { ...triesOf(execution), now: execution.now() });
  if (retryAt !== undefined) execution.exit({ state: "RETRIED", reason: "A new execution will try again.", retryAt });
}

/** Has the execution that takes this one's place stored with its end. */
export async function planSuccessor(execution: Execution, { retryAt }: Halt): Promise<void> {
  const { id, flow, trigger, eventId, particulars } = execution;
  const planned = await planExecution({
    flow,
    trigger,
    scope: new FlowScope(flow, execution.parts.surroundings),
    now: execution.now(),
    startAt: retryAt,
    takesGatesOf: id,
    inputsAreChecked: true,
    particulars: {
      ...particulars,
      originalId: particulars.originalId ?? id,
      retried: triesOf(execution),
      grantedFiles: [...(particulars.grantedFiles ?? []), id],
    },
  });
  const event = eventId && trigger ? { id: eventId, triggerId: trigger.id, reason: "Retried." } : undefined;
  execution.lastChanges.push({ kind: "startRetry", flow: flow.key, execution: planned.execution, event });
}
