import { z } from "zod";
import type { Flow } from "../../flow/compiled.ts";
import { getDotted, setDotted } from "../../flow/inputs/dotted.ts";
import { restartExecution } from "../../intake/restart.ts";
import { replayEvent, startManualRun } from "../../intake/starts.ts";
import { splitFlowKey } from "../../model/execution.ts";
import { toJson } from "../../model/json.ts";
import { TriplineError } from "../../model/problem.ts";
import { isFinal } from "../../model/states.ts";
import type { Data } from "../../model/value.ts";
import { childrenIn } from "../../store/journal-keys.ts";
import { findExecutions, readJournal } from "../../store/queries/executions.ts";
import { killChild } from "../../store/rules/control.ts";
import type { ExecutionRow } from "../../store/schema.ts";
import { requireEvent, requireExecution, requireFlow } from "../find.ts";
import { type Context, defineOperation } from "../operation.ts";
import { execution, executionId } from "./shapes.ts";
import { fullView, particularsOf } from "./view.ts";

export async function kill({ id, flow, state }: ExecutionRow, { service, caller }: Context): Promise<void> {
  const stop = { kind: "stop", flow, id, state: "KILLED", reason: `Killed by ${caller.name}.` } as const;
  if (!isFinal(state) && (await service.store.commit(stop))) return;
  throw new TriplineError("execution.ended", { kind: "conflict", problem: `Execution ${id} has already ended.` });
}

export const killExecution = defineOperation({
  name: "executions.kill",
  summary: "Stops an execution, with its running tasks and the subflows that it waits for.",
  route: "DELETE /executions/{id}/kill",
  role: "operator",
  input: z.object({
    ...executionId,
    isOnKillCascade: z
      .boolean()
      .default(false)
      .describe("Also kills the subflows that it did not wait for, at any depth. It may then have ended itself."),
  }),
  output: z.void(),
  status: 202,

  async handle({ id, isOnKillCascade }, context) {
    const row = await requireExecution(context.service, id);
    if (!isOnKillCascade || !isFinal(row.state)) await kill(row, context);
    if (isOnKillCascade) await killDescendants(row, context);
  },
});

async function killDescendants(parent: ExecutionRow, context: Context): Promise<void> {
  const { store } = context.service;
  const children = childrenIn(Object.entries(await readJournal(store.read, parent)));
  await store.commitAll(children.map((child) => killChild(child, `Killed by ${context.caller.name}.`)));
  const ids = children.map(({ id }) => id);
  for (const child of await findExecutions(store.read, ids)) await killDescendants(child, context);
}

const revision = z
  .union([z.int().min(1), z.literal("latest")])
  .optional()
  .describe("The revision to go on with, such as one that mends the task. By default the one that it ran on.");

export const restartFields = { revision };

export async function restart(
  row: ExecutionRow,
  { service, caller }: Context,
  wanted?: number | "latest",
): Promise<void> {
  const revision = wanted === "latest" ? (await requireFlow(service, splitFlowKey(row.flow))).revision : wanted;
  await restartExecution(service, row, caller.name, revision);
}

export const restartOne = defineOperation({
  name: "executions.restart",
  summary: "Has a failed, killed or cancelled execution go on from the task at which it stopped.",
  route: "POST /executions/{id}/restart",
  role: "operator",
  input: z.object({ ...executionId, ...restartFields }),
  output: execution,

  async handle({ id, revision }, context) {
    await restart(await requireExecution(context.service, id), context, revision);
    return fullView(context, await requireExecution(context.service, id));
  },
});

/** Gives the new execution's id. */
export async function replay(row: ExecutionRow, { service, caller }: Context): Promise<string> {
  const link = { originalId: row.id, startedBy: caller.name };
  if (row.eventId !== null) {
    return (await replayEvent(service, await requireEvent(service, row.eventId), link)).executionId ?? "";
  }
  const { inputs: stored, labels, trigger, grantedFiles = [] } = particularsOf(row);
  const inputs = stored && asGiven(stored, await service.flows.revision(row.flow, row.revision));
  const started = await startManualRun(service, {
    flow: await requireFlow(service, splitFlowKey(row.flow)),
    particulars: { ...link, inputs, labels, trigger, grantedFiles: [...grantedFiles, row.id] },
  });
  return started.executionId ?? "";
}

/** Text given to a JSON or YAML input is parsed, so a value that is itself text has to go back into its quotes. */
function asGiven(inputs: Data, ranOn: Flow): Data {
  for (const { id, type } of ranOn.inputs) {
    const value = getDotted(inputs, String(id));
    if ((type === "JSON" || type === "YAML") && typeof value === "string") setDotted(inputs, String(id), toJson(value));
  }
  return inputs;
}

export const replayExecution = defineOperation({
  name: "executions.replay",
  summary: "Starts a new execution with the same event or inputs, on the flow's current revision.",
  route: "POST /executions/{id}/replay",
  role: "operator",
  input: z.object(executionId),
  output: execution,

  async handle({ id }, context) {
    const replayId = await replay(await requireExecution(context.service, id), context);
    return fullView(context, await requireExecution(context.service, replayId));
  },
});
