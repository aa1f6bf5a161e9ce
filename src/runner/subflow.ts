import type { Flow } from "../flow/compiled.ts";
import { openSecrets } from "../flow/inputs/secrets.ts";
import { type Ending, planExecution } from "../flow/new-execution.ts";
import { readableFiles } from "../flow/readable-files.ts";
import { FlowScope } from "../flow/scope.ts";
import { flowKey, type NewExecution, type ParentLink } from "../model/execution.ts";
import { newId } from "../model/ids.ts";
import { toJson } from "../model/json.ts";
import { TriplineError } from "../model/problem.ts";
import type { Data, MaybePromise, Value } from "../model/value.ts";
import type { SubflowRequest, SubflowResult } from "../plugin/control.ts";
import { type Child, childrenIn, signalKey } from "../store/journal-keys.ts";
import { killChild } from "../store/rules/control.ts";
import type { Change } from "../store/rules/index.ts";
import type { Execution } from "./execution.ts";
import { Halted } from "./waits.ts";

interface ChildResult extends Ending {
  /** Differs from the child's id when a retry made a new execution. */
  executionId: string;
  files: string[];
  /** The ids of the outputs that are encrypted. */
  secrets: readonly string[];
}

/** The child is stored in one transaction with the parent's journal entry that names it, so it starts exactly once. */
export async function spawnSubflow(
  parent: Execution,
  key: string,
  request: () => MaybePromise<SubflowRequest>,
  awaitSignal: (key: string) => Promise<Value | undefined>,
): Promise<SubflowResult> {
  const child = parent.journal.get<Child>(key) ?? (await parent.waits.busy(startChild(parent, key, request)));
  if (!child.awaited) return { executionId: child.id };
  const result = (await awaitSignal(signalKey(child.id)).catch((error: unknown) => {
    // A halt ends the parent, and its end sees to the child.
    if (!(error instanceof Halted)) parent.journal.attach(killChild(child, `Its parent ${parent.id} gave up waiting.`));
    throw error;
  })) as unknown as ChildResult;
  parent.grant(result.files);
  const { executionId, state, outputs } = result;
  return { executionId, state, outputs: openOutputs(parent, child, result), sealedOutputs: outputs };
}

/** Also has the secret ones masked in the parent's log and journal. */
function openOutputs(parent: Execution, child: Child, { outputs, secrets }: ChildResult): Data | undefined {
  const keys = { vault: parent.parts.surroundings.vault(child.flow), hide: parent.functions.hide };
  return outputs && openSecrets(outputs, secrets, keys);
}

async function startChild(
  parent: Execution,
  key: string,
  makeRequest: () => MaybePromise<SubflowRequest>,
): Promise<Child> {
  const request = await makeRequest();
  const flow = await findFlow(parent, request);
  const now = parent.now();
  const child = { id: newId(now), flow: flow.key, awaited: request.wait };
  const link = linkTo(parent, child);
  const { namespace, id: flowId, revision } = parent.flow;
  const { execution } = await planExecution({
    flow,
    now,
    id: child.id,
    scope: new FlowScope(flow, parent.parts.surroundings),
    startAt: request.startAt,
    particulars: {
      inputs: request.inputs,
      labels: request.inheritLabels ? { ...parent.particulars.labels, ...request.labels } : request.labels,
      parent: link,
      causes: [...new Set([...(parent.particulars.causes ?? []), parent.flow.key])],
      trigger: { executionId: parent.id, namespace, flowId, flowRevision: revision },
      grantedFiles: readableFiles(parent, request.inputs),
    },
  });
  if (link.waitingFlows.includes(flow.key)) refuseToWait(execution);
  parent.journal.put(key, child);
  parent.journal.attach({ kind: "start", flow: flow.key, execution });
  await parent.journal.save();
  return child;
}

async function findFlow(
  { parts: { flows } }: Execution,
  { namespace, flowId, revision }: SubflowRequest,
): Promise<Flow> {
  const key = flowKey(namespace, flowId);
  const flow = revision === undefined ? flows.current(key) : await flows.revision(key, revision);
  if (flow && !flow.disabled) return flow;
  throw new TriplineError("subflow.not-found", {
    problem: flow ? `The flow ${key} is disabled.` : `There is no flow ${key}.`,
    fix: flow ? "Enable it." : "Check `namespace` and `flowId`, and that its file loads without errors.",
  });
}

function linkTo(parent: Execution, { id, awaited }: Child): ParentLink {
  const { depth = 0, waitingFlows = [] } = parent.particulars.parent ?? {};
  const limit = parent.parts.host.settings.maxSubflowDepth;
  if (depth >= limit) {
    throw new TriplineError("subflow.too-deep", {
      problem: `Subflows are nested ${limit} deep, which is the limit (--max-subflow-depth).`,
      fix: "Look for flows that start one another without end.",
    });
  }
  const link = { executionId: parent.id, flow: parent.flow.key, depth: depth + 1 };
  return awaited
    ? { ...link, signal: id, waitingFlows: [...waitingFlows, parent.flow.key] }
    : { ...link, waitingFlows: [] };
}

// Its ancestor holds the gate until the child ends, so waiting there could be for ever.
function refuseToWait(execution: NewExecution): void {
  const reason =
    "The flow is at its concurrency limit, and one of the executions that fill it is waiting for this one.";
  for (const gate of execution.gates ?? []) {
    // A rate limit's permit comes back by itself.
    if (gate.period !== undefined) continue;
    gate.whenFull ??= { state: "FAILED", reason };
    gate.mayNotWait = true;
  }
}

/** Tells the parent, if one is waiting, how this execution ended. */
export function reportToParent(execution: Execution, { state, outputs }: Ending): Change | undefined {
  const { parent } = execution.particulars;
  if (parent?.signal === undefined) return undefined;
  const result: ChildResult = {
    executionId: execution.id,
    state,
    outputs,
    files: readableFiles(execution, outputs),
    secrets: execution.flow.secrets.outputs,
  };
  return { kind: "signal", flow: parent.flow, id: parent.executionId, name: parent.signal, value: toJson(result) };
}

/** Kills the subflows that this execution was still waiting for. */
export function stopChildren({ id, journal }: Execution): Change[] {
  return childrenIn(journal.entries)
    .filter((child) => child.awaited && !journal.entries.has(signalKey(child.id)))
    .map((child) => killChild(child, `Its parent ${id} has ended.`));
}
