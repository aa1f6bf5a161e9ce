import type { ExecutionFacts } from "../flow/new-execution.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import { describeError } from "../model/problem.ts";
import type { FinalState } from "../model/states.ts";
import type { Change } from "../store/rules/index.ts";
import type { ReportTrigger } from "../store/rules/triggers.ts";
import type { IntakeParts } from "./parts.ts";
import { backoff } from "./source-run.ts";
import { loadStoredEvent, sourceEventIds } from "./stored-event.ts";

interface FollowUpJob {
  eventId: string;
  state: FinalState;
  failures: number;
  /** The events of its batch that are still to do, once some are done. */
  left?: string[];
}

export function hasFollowUp({ trigger, eventId }: ExecutionFacts): boolean {
  return eventId !== undefined && trigger?.definition.followUp?.wanted(trigger.given) === true;
}

export async function followUpBefore(parts: IntakeParts, eventId: string, signal: AbortSignal): Promise<void> {
  for (const id of await sourceEventIds(parts, eventId)) {
    const event = await loadStoredEvent(parts, id);
    await event?.trigger.definition.followUp?.before?.(await event.context(signal));
  }
}

/** Stored with the execution's end, so the source is seen to even if the process dies right after. */
export function scheduleFollowUp({ id, flow, trigger, eventId = "" }: ExecutionFacts, state: FinalState): Change[] {
  const payload = JSON.stringify({ eventId, state, failures: 0 } satisfies FollowUpJob);
  const wake = { kind: "wakeJob", flow: flow.key, id: `follow-up ${id}`, jobKind: "follow-up", payload } as const;
  // The events of a batch are kept for as long as its execution is.
  return (trigger?.batch ? [eventId, id] : [eventId]).map((pin) => ({ ...wake, pin }));
}

export async function runFollowUpJob(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  const work: FollowUpJob = JSON.parse(job.claimed.payload ?? "");
  const stopping = new AbortController();
  job.onInterrupt = (interruption) => interruption !== "drain" && stopping.abort();

  const left: string[] = [];
  let report: ReportTrigger | undefined;
  // One event that cannot be seen to does not hold up the others of its batch.
  for (const id of work.left ?? (await sourceEventIds(parts, work.eventId))) {
    const event = await loadStoredEvent(parts, id);
    if (!event) continue;
    report ??= { kind: "reportTrigger", flow: job.flow, triggerId: event.trigger.id, error: null };
    try {
      stopping.signal.throwIfAborted();
      await event.trigger.definition.followUp?.after?.(await event.context(stopping.signal), work.state);
    } catch (thrown) {
      report.error ??= parts.surroundings.mask(`After event ${id}: ${describeError(thrown)}`);
      left.push(id);
    }
  }
  if (left.length === 0) return job.end(report && work.failures > 0 ? [report] : []);

  const failures = work.failures + 1;
  const payload = JSON.stringify({ ...work, failures, left });
  const alongside = report && [{ ...report, again: failures > 1 }];
  return job.sleep(parts.host.clock.now() + backoff(failures), { payload, alongside });
}
