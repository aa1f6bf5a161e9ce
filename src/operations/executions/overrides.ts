import { z } from "zod";
import { toJson } from "../../model/json.ts";
import { TriplineError } from "../../model/problem.ts";
import { labels } from "../../plugin/fields.ts";
import { manualPauseIn } from "../../store/journal-keys.ts";
import { readJournal } from "../../store/queries/executions.ts";
import type { ExecutionRow } from "../../store/schema.ts";
import { requireExecution } from "../find.ts";
import { defineOperation } from "../operation.ts";
import { execution, executionId } from "./shapes.ts";
import { fullView } from "./view.ts";

function wrongState({ id, state }: ExecutionRow, fix: string): TriplineError {
  return new TriplineError("execution.wrong-state", { kind: "conflict", problem: `Execution ${id} is ${state}.`, fix });
}

export const pauseExecution = defineOperation({
  name: "executions.pause",
  summary: "Has an execution start no task until it is resumed. Running tasks finish.",
  route: "POST /executions/{id}/pause",
  role: "operator",
  input: z.object(executionId),
  output: z.void(),

  async handle({ id }, { service, caller }) {
    const { store } = service;
    const row = await requireExecution(service, id);
    const journal = await readJournal(store.read, row);
    const name = manualPauseIn((key) => key in journal).pauseSignal;
    const signal = { kind: "signal", flow: row.flow, id, name, value: toJson({ by: caller.name }) } as const;
    if (["RUNNING", "RETRYING"].includes(row.state) && (await store.commit(signal))) return;
    throw wrongState(await requireExecution(service, id), "Only one that is RUNNING or RETRYING can be paused.");
  },
});

export const unqueueExecution = defineOperation({
  name: "executions.unqueue",
  summary: "Starts a queued execution now, past the limits that it waits at.",
  route: "POST /executions/{id}/unqueue",
  role: "operator",
  input: z.object({
    ...executionId,
    state: z.enum(["RUNNING", "CANCELLED", "FAILED"]).default("RUNNING").describe("The other two end it instead."),
  }),
  output: execution,

  async handle({ id, state }, context) {
    const { service, caller } = context;
    const { flow, state: before } = await requireExecution(service, id);
    const change =
      state === "RUNNING"
        ? ({ kind: "unqueue", flow, id } as const)
        : ({ kind: "stop", flow, id, state, reason: `Taken out of the queue by ${caller.name}.` } as const);
    const isDone = before === "QUEUED" && (await service.store.commit(change));
    const row = await requireExecution(service, id);
    if (!isDone) throw wrongState(row, "Only one that is QUEUED can be taken out of the queue.");
    return fullView(context, row);
  },
});

export const labelExecution = defineOperation({
  name: "executions.label",
  summary: "Adds labels to an execution that has ended, or replaces those of the same name.",
  route: "POST /executions/{id}/labels",
  role: "operator",
  input: z.object({ ...executionId, labels: labels.describe("A list of `{key, value}`, or a map.") }),
  body: "labels",
  output: execution,

  async handle({ id, labels }, context) {
    const { service } = context;
    const { flow } = await requireExecution(service, id);
    const isDone = await service.store.commit({ kind: "addLabels", flow, id, labels });
    const row = await requireExecution(service, id);
    if (!isDone) throw wrongState(row, "Label it once it has ended, or from inside with core.execution.Labels.");
    return fullView(context, row);
  },
});
