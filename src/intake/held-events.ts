import type { Flow } from "../flow/compiled.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import { parseJson } from "../model/json.ts";
import { describeError, isUnavailable } from "../model/problem.ts";
import type { Data } from "../model/value.ts";
import { EVENT_BYTES_AT_ONCE, firstWithin } from "../store/pages.ts";
import { findEvents, heldEvents } from "../store/queries/events.ts";
import { findTrigger } from "../store/queries/triggers.ts";
import type { Change } from "../store/rules/index.ts";
import type { EventRow } from "../store/schema.ts";
import { batchTicket } from "./batches/ticket.ts";
import { triggerOf } from "./bound-trigger.ts";
import { originOf, yieldToLiveSlots } from "./cursors/backfill-executions.ts";
import type { IntakeParts } from "./parts.ts";
import { eventScope } from "./prepare.ts";
import { startOfEvent } from "./starts.ts";

const AT_ONCE = 200;

/** The job that starts, oldest first, what a trigger held while it was paused. */
export async function releaseHeldEvents(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  const { read } = parts.store;
  const trigger = { flow: job.flow, triggerId: job.claimed.payload ?? "" };
  const { pausedBecause, holdsBecause } = await findTrigger(read, trigger);
  if (pausedBecause !== null) return job.end();
  const held = await heldEvents(read, trigger, AT_ONCE);
  if (held.length === 0 && holdsBecause === null) return job.end();

  const ids = firstWithin(held, EVENT_BYTES_AT_ONCE).map(({ id }) => id);
  const changes: Change[] = [];
  for (const event of await findEvents(read, ids)) changes.push(await release(parts, event));
  if (ids.length === held.length && held.length < AT_ONCE) changes.push({ kind: "caughtUp", ...trigger });
  return job.sleep(0, { alongside: changes });
}

async function release(parts: IntakeParts, event: EventRow): Promise<Change> {
  try {
    const flow = await flowFor(parts, event);
    const trigger = triggerOf(flow, event.triggerId);
    const origin = originOf(event);
    if (trigger?.batch) {
      const ticket = await batchTicket(trigger.batch, eventScope(parts, flow, trigger, parseJson(event.data) as Data));
      const joiner = { flow: flow.key, triggerId: trigger.id, revision: flow.revision, eventId: event.id };
      return { kind: "batchHeld", ...joiner, size: event.data.length, ticket: { ...ticket, origin } };
    }
    const start = await startOfEvent(parts, flow, event, "Held while the trigger was paused.");
    if (origin && trigger) yieldToLiveSlots(start.execution, flow, trigger);
    return { ...start, event: { ...start.event, onlyIf: "HELD" } };
  } catch (error) {
    if (isUnavailable(error)) throw error;
    const reason = parts.surroundings.mask(describeError(error));
    return { kind: "setOutcome", flow: event.flow, id: event.id, outcome: "INVALID", reason };
  }
}

// People pause a trigger to fix its flow, so the newest revision runs. Accepted work outlives its trigger too.
async function flowFor({ flows }: IntakeParts, event: EventRow): Promise<Flow> {
  const current = flows.current(event.flow);
  return current && triggerOf(current, event.triggerId) ? current : flows.revision(event.flow, event.revision);
}
