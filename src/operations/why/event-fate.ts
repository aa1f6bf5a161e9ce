import { z } from "zod";
import { triggerOf } from "../../intake/bound-trigger.ts";
import { followUpStatus } from "../../intake/follow-up.ts";
import { maskValue } from "../../model/masking.ts";
import { isFinal, STATES, type State } from "../../model/states.ts";
import { batchQueueOf } from "../../store/batches/queries.ts";
import type { BriefEvent } from "../../store/queries/events.ts";
import { findExecution } from "../../store/queries/executions.ts";
import { findJob, placeAtGate } from "../../store/queries/why.ts";
import type { ExecutionRow, JobRow } from "../../store/schema.ts";
import { event, eventView } from "../events.ts";
import { particularsOf } from "../executions/view.ts";
import { iso } from "../fields.ts";
import type { Context } from "../operation.ts";
import type { Service } from "../service.ts";

export const fate = event.extend({
  state: z.enum(STATES).optional().describe("Of its execution."),
  explanation: z.string().describe("What became of it, and what it waits for."),
});

export async function eventFate(context: Context, row: BriefEvent): Promise<z.output<typeof fate>> {
  const { service } = context;
  const { id, flow, outcome, reason, executionId } = row;
  const state = executionId ? (await findExecution(service.store.read, executionId))?.state : undefined;
  const sentences = [outcome === "STARTED" ? undefined : `Event ${id} of ${flow} is ${outcome}.`, reason];
  if (executionId) {
    const relation =
      outcome === "STARTED" ? `It started execution ${executionId} of ${flow}` : `See execution ${executionId}`;
    sentences.push(`${relation}, which ${await progressOf(service, executionId, state)}`);
  } else if (outcome === "BATCHED") sentences.push(await batchWait(service, row));
  else if (outcome === "INVALID" || outcome === "FILTERED")
    sentences.push(`\`tripline replay ${id}\` runs it all the same.`);
  const explanation = maskValue(sentences.filter(Boolean).join(" "), context);
  return { ...eventView(row, context), state, explanation };
}

/** For a manual run or a subflow. */
export async function fateWithoutEvent(service: Service, row: ExecutionRow): Promise<string> {
  const { startedBy, parent } = particularsOf(row);
  const starter = parent ? `execution ${parent.executionId}` : (startedBy ?? "hand");
  const progress = await progressOf(service, row.id, row.state);
  return `Execution ${row.id} of ${row.flow} has no event: it was started by ${starter}. It ${progress}`;
}

async function progressOf(service: Service, executionId: string, state: State | undefined): Promise<string> {
  if (!state) return "is no longer kept.";
  if (isFinal(state)) {
    const followUp = await followUpStatus(service, executionId);
    if (!followUp) return `ended ${state}.`;
    return `ended ${state}. Its trigger's action ${followUp.error ? `is being tried again: ${followUp.error}` : "is under way."}`;
  }
  const job = await findJob(service.store.read, executionId);
  if (job?.status === "blocked") return `is ${state}. ${await gateWait(service, job)}`;
  return job?.status === "ready" ? `is ${state} and waits for a free worker (--workers).` : `is ${state}.`;
}

const GATES: Record<string, (capacity: number) => string> = {
  trigger: () => "its trigger's earlier executions, under its allowConcurrent or maxConcurrency",
  flow: (capacity) => `the flow's concurrency limit of ${capacity}`,
  key: (capacity) => `the concurrency limit of ${capacity} for its key`,
  total: (capacity) => `the flow's total concurrency limit of ${capacity}`,
  rate: (capacity) => `the flow's rate limit of ${capacity}`,
};

async function gateWait({ store }: Service, job: JobRow): Promise<string> {
  const gate = await placeAtGate(store.read, job);
  if (!gate) return "It is about to start.";
  const [, kind = ""] = /^\S+ ([^/ ]+)/.exec(gate.id) ?? [];
  const limit = GATES[kind]?.(gate.capacity) ?? `the ${kind} limit of ${gate.capacity}`;
  return `It waits behind ${limit}, with ${gate.ahead} ahead of it in the queue.`;
}

async function batchWait({ store, flows }: Service, { id, flow, triggerId }: BriefEvent): Promise<string> {
  const queue = await batchQueueOf(store.read, { id, flow, triggerId });
  if (!queue) return "The batch is closing.";
  const { size = Infinity, until } = triggerOf(flows.current(flow), triggerId)?.batch ?? {};
  const dueAt = (await findJob(store.read, queue.id))?.dueAt;
  const ends = [
    until && "when `until` holds",
    Number.isFinite(size) && `at ${size} events`,
    dueAt && `on time, which is next checked at ${iso(dueAt)}`,
  ];
  const key = queue.key === "" ? "" : ` with the key ${JSON.stringify(queue.key)}`;
  return `It waits in a batch of ${queue.waiting}${key}, which closes ${ends.filter(Boolean).join(", or ") || "soon"}.`;
}
