import { readdir } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Flow, Trigger } from "../flow/compiled.ts";
import { InvalidFlow } from "../flow/library/refusals.ts";
import { triggerVariables } from "../flow/new-execution.ts";
import type { Problem } from "../model/problem.ts";
import type { Data } from "../model/value.ts";
import { liveExecutions } from "../store/queries/executions.ts";
import { lastExecutions } from "../store/queries/overview.ts";
import type { ExecutionView } from "./executions/shapes.ts";
import { startByHand } from "./executions/start.ts";
import { fullView } from "./executions/view.ts";
import { requireExecution, requireTrigger } from "./find.ts";
import type { Service } from "./service.ts";
import { asIfFired } from "./triggers/test.ts";

const LOOK_EVERY_MS = 200;

/** Loads a flow's file into a service that has no flows folder, with the flows beside it if it may start one. */
export async function addFlowFile({ flows }: Service, file: string): Promise<{ flow: Flow; problems: Problem[] }> {
  const added = await flows.addFile(file);
  if (!added.flow.source.includes("flowId")) return added;
  for (const name of await readdir(dirname(file))) {
    const sibling = join(dirname(file), name);
    if (!/^[^.].*\.ya?ml$/i.test(name) || resolve(sibling) === resolve(file)) continue;
    await flows.addFile(sibling).catch((error: unknown) => {
      if (!(error instanceof InvalidFlow)) throw error;
    });
  }
  // A sibling may have had the same name.
  return flows.current(added.flow.key)?.revision === added.flow.revision ? added : flows.addFile(file);
}

export interface FileRun {
  inputs: Record<string, unknown>;
  event?: Data;
  /** Whose `inputs` and `labels` apply to the event. A flow's only trigger by default. */
  triggerId?: string;
  /** Kills the execution. */
  signal: AbortSignal;
}

/** Runs a flow to its end, and the subflows that it started to theirs. */
export async function runToEnd(
  service: Service,
  flow: Flow,
  { inputs, event, triggerId, signal }: FileRun,
): Promise<ExecutionView> {
  const trigger = await chooseTrigger(service, flow, triggerId);
  const particulars = event && (await asIfFired(service, flow, trigger, { ...withDerived(trigger, event), ...event }));
  const id = await startByHand(service, flow, inputs, { particulars });

  await untilNoneIsLive(service, signal);
  // A retry may have put a new execution in its place.
  const [last] = await lastExecutions(service.store.read, [flow.key]);
  const first = await requireExecution(service, id);
  const ended = first.state === "RETRIED" && last ? await requireExecution(service, last.id) : first;
  return fullView({ service, mask: service.surroundings.mask, origin: "" }, ended);
}

async function untilNoneIsLive({ store, intake }: Service, signal: AbortSignal): Promise<void> {
  for (;;) {
    const live = await liveExecutions(store.read);
    if (!live[0]) return;
    for (const { id, flow, state, dueAt, status } of live) {
      const isStuck = state === "PAUSED" && status === "sleeping" && dueAt === null;
      if (state === "KILLING" || !(isStuck || signal.aborted)) continue;
      const reason = isStuck
        ? "It is paused, and only a service can resume it: use `tripline serve`."
        : "It was interrupted.";
      await store.commit({ kind: "stop", flow, id, state: "KILLED", reason });
    }
    await Promise.race([intake.completions.finished(live[0].id), pause(LOOK_EVERY_MS, undefined, { ref: false })]);
  }
}

async function chooseTrigger(
  service: Service,
  flow: Flow,
  triggerId: string | undefined,
): Promise<Trigger | undefined> {
  if (triggerId === undefined) return flow.triggers.length === 1 ? flow.triggers[0] : undefined;
  return (await requireTrigger(service, { namespace: flow.namespace, flowId: flow.id, triggerId })).trigger;
}

/** A made-up event may lack what the trigger derives the rest from. It is then taken as it is. */
function withDerived(trigger: Trigger | undefined, event: Data): Data {
  try {
    return triggerVariables(trigger, event);
  } catch {
    return event;
  }
}
