import type { ExecutionFacts } from "../flow/new-execution.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import { describeError } from "../model/problem.ts";
import type { FinalState } from "../model/states.ts";
import type { Change } from "../store/rules/index.ts";
import type { IntakeParts } from "./parts.ts";
import { backoff } from "./source-run.ts";
import { loadStoredEvent } from "./stored-event.ts";

interface FollowUpJob {
  eventId: string;
  state: FinalState;
  failures: number;
}

export function hasFollowUp({ trigger, eventId }: ExecutionFacts): boolean {
  return eventId !== undefined && trigger?.definition.followUp?.wanted(trigger.given) === true;
}

export async function followUpBefore(parts: IntakeParts, eventId: string, signal: AbortSignal): Promise<void> {
  const event = await loadStoredEvent(parts, eventId);
  await event?.trigger.definition.followUp?.before?.(await event.context(signal));
}

/** Stored with the execution's end, so the source is seen to even if the process dies right after. */
export function scheduleFollowUp({ id, flow, eventId = "" }: ExecutionFacts, state: FinalState): Change {
  const payload = JSON.stringify({ eventId, state, failures: 0 } satisfies FollowUpJob);
  return { kind: "wakeJob", flow: flow.key, id: `follow-up ${id}`, jobKind: "follow-up", payload, pin: eventId };
}

export async function runFollowUpJob(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  const work: FollowUpJob = JSON.parse(job.claimed.payload ?? "");
  const event = await loadStoredEvent(parts, work.eventId);
  if (!event) return job.end();

  const trigger = { kind: "reportTrigger", flow: job.flow, triggerId: event.trigger.id } as const;
  const stopping = new AbortController();
  job.onInterrupt = (interruption) => interruption !== "drain" && stopping.abort();
  try {
    await event.trigger.definition.followUp?.after?.(await event.context(stopping.signal), work.state);
  } catch (thrown) {
    const error = parts.surroundings.mask(`After event ${work.eventId}: ${describeError(thrown)}`);
    const failures = work.failures + 1;
    const payload = JSON.stringify({ ...work, failures });
    return job.sleep(parts.host.clock.now() + backoff(failures), { payload, alongside: [{ ...trigger, error }] });
  }
  return job.end(work.failures > 0 ? [{ ...trigger, error: null }] : []);
}
