import type { Flow, Trigger } from "../flow/compiled.ts";
import { flowKey } from "../model/execution.ts";
import { TriplineError } from "../model/problem.ts";
import { didYouMean, suggestFrom } from "../model/suggest.ts";
import { findEvent } from "../store/queries/events.ts";
import { findExecution } from "../store/queries/executions.ts";
import type { EventRow, ExecutionRow } from "../store/schema.ts";
import type { Service } from "./service.ts";

interface FlowName {
  namespace: string;
  flowId: string;
}

export function notFound(what: string, name: string, fix?: string): TriplineError {
  return new TriplineError(`${what}.not-found`, { kind: "not-found", problem: `There is no ${what} ${name}.`, fix });
}

export async function requireFlow({ flows, store }: Service, { namespace, flowId }: FlowName): Promise<Flow> {
  const key = flowKey(namespace, flowId);
  // It may have been saved through another node a moment ago.
  if (store.shared) await flows.catchUp();
  const flow = flows.current(key);
  if (flow) return flow;
  const known = Array.from(flows.all(), (each) => each.key);
  throw notFound("flow", key, didYouMean(key, known) || "Check its namespace and id.");
}

export async function requireTrigger(
  service: Service,
  name: FlowName & { triggerId: string },
): Promise<{ flow: Flow; trigger: Trigger }> {
  const flow = await requireFlow(service, name);
  const trigger = flow.triggers.find(({ id }) => id === name.triggerId);
  if (trigger) return { flow, trigger };
  const ids = flow.triggers.map(({ id }) => id);
  const fix = ids.length > 0 ? suggestFrom(name.triggerId, ids) : "The flow has no triggers.";
  throw notFound("trigger", `${flow.key}/${name.triggerId}`, fix);
}

const MAY_BE_PRUNED = "Check the id. History older than --retention is removed.";

export async function requireExecution({ store }: Service, id: string): Promise<ExecutionRow> {
  const row = await findExecution(store.read, id);
  if (!row) throw notFound("execution", id, MAY_BE_PRUNED);
  return row;
}

export async function requireEvent({ store }: Service, id: string): Promise<EventRow> {
  const row = await findEvent(store.read, id);
  if (!row) throw notFound("event", id, MAY_BE_PRUNED);
  return row;
}
