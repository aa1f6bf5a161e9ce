import type { ExecutionFacts } from "../flow/new-execution.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import { sleep } from "../model/clock.ts";
import { describeError, isUnavailable } from "../model/problem.ts";
import type { FinalState } from "../model/states.ts";
import { findJob } from "../store/queries/why.ts";
import type { ReportTrigger } from "../store/rules/health.ts";
import type { Change } from "../store/rules/index.ts";
import type { IntakeParts } from "./parts.ts";
import { backoff } from "./source-run.ts";
import { atSource, sourceEventIds } from "./stored-event.ts";

interface FollowUpJob {
  eventId: string;
  triggerId: string;
  /** The execution's, which for a replay is later than the event's. */
  revision: number;
  state: FinalState;
  failures: number;
  error?: string;
  /** The events of its batch that are still to do, once some are done. */
  left?: string[];
}

export function hasFollowUp({ trigger, eventId }: ExecutionFacts): boolean {
  return eventId !== undefined && trigger?.definition.followUp?.wanted(trigger.given) === true;
}

const jobIdOf = (executionId: string): string => `follow-up ${executionId}`;

/** Waits out trouble at the source, which shows in the trigger's health meanwhile. */
export async function followUpBefore(
  parts: IntakeParts,
  execution: ExecutionFacts,
  signal: AbortSignal,
): Promise<void> {
  const { id: jobId, flow, trigger } = execution;
  const report = { kind: "reportTrigger", flow: flow.key, triggerId: trigger?.id ?? "", jobId } as const;
  for (const eventId of await sourceEventIds(parts, execution.eventId ?? "")) {
    for (let failures = 0; ; failures++) {
      try {
        await atSource(parts, { eventId, revision: flow.revision, signal }, ({ followUp }, context) =>
          followUp?.before?.(context),
        );
        if (failures > 0) await parts.store.commit({ ...report, error: null });
        break;
      } catch (thrown) {
        if (signal.aborted || !isUnavailable(thrown)) throw thrown;
        const error = parts.surroundings.mask(`Before event ${eventId}: ${describeError(thrown)}`);
        await parts.store.commit({ ...report, error });
        await sleep(parts.host.clock, backoff(failures + 1), signal);
      }
    }
  }
}

/** Stored with the execution's end, so the source is seen to even if the process dies right after. */
export function scheduleFollowUp({ id, flow, trigger, eventId = "" }: ExecutionFacts, state: FinalState): Change[] {
  const work: FollowUpJob = { eventId, triggerId: trigger?.id ?? "", revision: flow.revision, state, failures: 0 };
  const payload = JSON.stringify(work);
  const wake = { kind: "wakeJob", flow: flow.key, id: jobIdOf(id), jobKind: "follow-up", payload } as const;
  // The events of a batch are kept for as long as its execution is.
  return (trigger?.batch ? [eventId, id] : [eventId]).map((pin) => ({ ...wake, pin }));
}

export async function runFollowUpJob(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  const work: FollowUpJob = JSON.parse(job.claimed.payload ?? "");
  const stopping = new AbortController();
  job.onInterrupt = (interruption) => interruption !== "drain" && stopping.abort();

  const { triggerId, revision, state } = work;
  const left: string[] = [];
  let error: string | undefined;
  // One event that cannot be seen to does not hold up the others of its batch.
  for (const eventId of work.left ?? (await sourceEventIds(parts, work.eventId))) {
    try {
      stopping.signal.throwIfAborted();
      await atSource(parts, { eventId, revision, signal: stopping.signal }, ({ followUp }, context) =>
        followUp?.after?.(context, state),
      );
    } catch (thrown) {
      error ??= parts.surroundings.mask(`After event ${eventId}: ${describeError(thrown)}`);
      left.push(eventId);
    }
  }
  const report: ReportTrigger = {
    kind: "reportTrigger",
    flow: job.flow,
    triggerId,
    jobId: job.claimed.id,
    error: error ?? null,
  };
  if (left.length === 0) return job.end(work.failures > 0 ? [report] : []);

  const failures = work.failures + 1;
  const payload = JSON.stringify({ ...work, failures, error, left } satisfies FollowUpJob);
  return job.sleep(parts.host.clock.now() + backoff(failures), { payload, alongside: [report] });
}

/** Undefined when nothing is left to do for an execution that has ended. */
export async function followUpStatus(
  { store }: IntakeParts,
  executionId: string,
): Promise<{ error?: string } | undefined> {
  const job = await findJob(store.read, jobIdOf(executionId));
  return job && { error: (JSON.parse(job.payload ?? "") as FollowUpJob).error };
}
