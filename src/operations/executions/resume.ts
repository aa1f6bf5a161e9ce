import { z } from "zod";
import type { Flow } from "../../flow/compiled.ts";
import { everyTask } from "../../flow/every-task.ts";
import { openSecrets } from "../../flow/inputs/secrets.ts";
import { FlowScope } from "../../flow/scope.ts";
import type { TaskRun } from "../../model/execution.ts";
import { toJson } from "../../model/json.ts";
import { maskValue } from "../../model/masking.ts";
import { TriplineError } from "../../model/problem.ts";
import type { Scope } from "../../model/template.ts";
import type { Data } from "../../model/value.ts";
import type { InputForm } from "../../plugin/fields.ts";
import { manualPauseIn } from "../../store/journal-keys.ts";
import { readJournal, taskRunsOf } from "../../store/queries/executions.ts";
import type { ExecutionRow } from "../../store/schema.ts";
import { openEntry } from "../../store/sealed-entries.ts";
import { askedInputs, askedInputsView, inputsSoFar } from "../asked-inputs.ts";
import { data, iso } from "../fields.ts";
import { requireExecution } from "../find.ts";
import { type Context, defineOperation } from "../operation.ts";
import type { Service } from "../service.ts";
import { bulkInput, bulkOperation, inBulk } from "./bulk.ts";
import { executionId } from "./shapes.ts";
import { storeUploads } from "./uploads.ts";
import { maskerOf, particularsOf } from "./view.ts";

const pausedTask = {
  ...executionId,
  taskRunId: z.string().optional().describe("Which pause, if there are several. The first by default."),
};

/** What an input's default can read here: all but the outputs made inside loops. */
function scopeOf(service: Service, flow: Flow, row: ExecutionRow, taskRuns: TaskRun[]): Scope {
  const outer = new FlowScope(flow, service.surroundings);
  for (const taskRun of taskRuns) openEntry(taskRun, service.surroundings.vault(flow.key));
  const outputs = Object.fromEntries(
    taskRuns.filter(({ loopValues }) => !loopValues).map((run) => [run.taskId, run.outputs]),
  );
  const { inputs } = particularsOf(row);
  const names: Data = { inputs: inputs && openSecrets(inputs, flow.secrets.inputs, outer.functions), outputs };
  return { functions: outer.functions, get: (name) => (Object.hasOwn(names, name) ? names[name] : outer.get(name)) };
}

interface Pause {
  /** The signal that ends it. */
  name: string;
  /** Absent when someone paused the execution. */
  taskRun?: TaskRun;
  form?: InputForm;
}

async function findPause(service: Service, row: ExecutionRow, wanted?: string): Promise<Pause> {
  const journal = await readJournal(service.store.read, row);
  const manual = manualPauseIn((key) => key in journal);
  if (manual.isOn && wanted === undefined && row.endedAt === null) return { name: manual.resumeSignal };
  const taskRuns = taskRunsOf(journal);
  const taskRun = taskRuns.find(({ id, state }) => state === "PAUSED" && (wanted ?? id) === id);
  if (!taskRun) throw notPaused(row);
  const flow = await service.flows.revision(row.flow, row.revision);
  const task = everyTask(flow).find(({ id }) => id === taskRun.taskId);
  if (task?.definition.kind !== "control" || !task.definition.resumeForm) return { name: taskRun.id, taskRun };
  const config = await task.config.render(scopeOf(service, flow, row, taskRuns));
  return { name: taskRun.id, taskRun, form: task.definition.resumeForm(config) };
}

function notPaused({ id }: ExecutionRow): TriplineError {
  return new TriplineError("execution.not-paused", {
    kind: "conflict",
    problem: `Execution ${id} is not waiting to be resumed.`,
  });
}

async function resume(
  row: ExecutionRow,
  { service, caller }: Context,
  given: Record<string, unknown>,
  wanted?: string,
): Promise<void> {
  const { name, taskRun, form } = await findPause(service, row, wanted);
  const { inputs } = await storeUploads(service, row, form?.declared ?? [], given, `resumed/${taskRun?.order}`);
  const resumed = { by: caller.name, on: iso(service.host.clock.now()), to: "SUCCESS" };
  const value = toJson({ onResume: await form?.resolve(inputs), resumed });
  if (!(await service.store.commit({ kind: "signal", flow: row.flow, id: row.id, name, value }))) throw notPaused(row);
}

export const getResumeForm = defineOperation({
  name: "executions.resumeForm",
  summary: "Says what a paused execution asks of whoever resumes it.",
  route: "GET /executions/{id}/resume",
  role: "viewer",
  input: z.object(pausedTask),
  output: z.object({
    taskId: z.string().optional().describe("Absent when someone paused the execution."),
    taskRunId: z.string().optional(),
    inputs: z.array(data).describe("As declared in `onResume`."),
  }),

  async handle({ id, taskRunId }, context) {
    const { service } = context;
    const { taskRun, form } = await findPause(service, await requireExecution(service, id), taskRunId);
    return { taskId: taskRun?.taskId, taskRunId: taskRun?.id, inputs: maskValue([...(form?.declared ?? [])], context) };
  },
});

export const askResumeInputs = defineOperation({
  name: "executions.resumeInputs",
  summary: "Says which inputs resuming would ask for, given the values so far. It resumes nothing.",
  route: "POST /executions/{id}/resume/inputs",
  role: "operator",
  input: z.object({ ...pausedTask, inputs: inputsSoFar }),
  body: "inputs",
  output: askedInputs,
  audit: false,

  async handle({ id, inputs, taskRunId }, context) {
    const { service } = context;
    const row = await requireExecution(service, id);
    const { form } = await findPause(service, row, taskRunId);
    const masker = maskerOf(context, row, await readJournal(service.store.read, row));
    return askedInputsView((await form?.ask(inputs)) ?? [], masker);
  },
});

export const resumeExecution = defineOperation({
  name: "executions.resume",
  summary: "Lets a paused execution go on.",
  route: "POST /executions/{id}/resume",
  role: "operator",
  input: z.object({
    ...pausedTask,
    inputs: z.record(z.string(), z.unknown()).default({}).describe("Those of `onResume`, by their ids."),
  }),
  body: "inputs",
  output: z.void(),

  handle: async ({ id, inputs, taskRunId }, context) =>
    resume(await requireExecution(context.service, id), context, inputs, taskRunId),
});

export const resumeMany = defineOperation({
  ...bulkOperation,
  name: "executions.resumeMany",
  summary: "Resumes the paused executions that match a filter, with the defaults of their inputs.",
  route: "POST /executions/resume/by-query",
  input: bulkInput,
  handle: (input, context) => inBulk(input, context, { states: ["PAUSED"], act: (row) => resume(row, context, {}) }),
});
