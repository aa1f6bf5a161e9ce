import { z } from "zod";
import type { Flow } from "../../flow/compiled.ts";
import { type FlowOutline, outlineOf, outlineTrigger, type TaskOutline } from "../../flow/outline.ts";
import type { FlowKey } from "../../model/execution.ts";
import { type Masker, maskValue } from "../../model/masking.ts";
import { isError, type Problem } from "../../model/problem.ts";
import { hasRole } from "../../model/roles.ts";
import type { Data } from "../../model/value.ts";
import { labelList } from "../executions/shapes.ts";
import { labelsView } from "../executions/view.ts";
import { data, problem } from "../fields.ts";
import { withoutPushKeys } from "../masks.ts";
import type { Context } from "../operation.ts";
import type { Service } from "../service.ts";

const part = z.object({
  id: z.string(),
  type: z.string(),
  description: z.string().optional(),
  disabled: z.boolean(),
  line: z.int(),
});

const task: z.ZodType = part
  .extend({
    dependsOn: z.array(z.string()).optional(),
    get branches() {
      return z.record(z.string(), tasks).describe("By the key that holds them, such as `then` or `cases.red`.");
    },
  })
  .meta({ id: "Task" });

const tasks = z.array(task) as unknown as z.ZodType<TaskOutline[]>;

export const outline = z.object({
  triggers: z.array(part) as unknown as z.ZodType<FlowOutline["triggers"]>,
  tasks,
  errors: tasks,
  finally: tasks,
  afterExecution: tasks,
});

export const flowSummary = z.object({
  namespace: z.string(),
  id: z.string(),
  revision: z.int(),
  description: z.string().optional(),
  disabled: z.boolean(),
  labels: labelList,
  file: z.string().optional().describe("The file that it belongs to. The API cannot change such a flow."),
  triggers: outline.shape.triggers,
  problems: z
    .array(problem)
    .describe("An error here means that its file is broken, and this is the last good revision."),
});

export const flowDetail = flowSummary
  .extend({ ...outline.shape, source: z.string(), inputs: z.array(data).describe("As declared.") })
  .meta({ id: "Flow" });

export function problemsView(problems: Problem[], masker: Masker): Problem[] {
  return problems.map((each) => ({ ...each, problem: masker.mask(each.problem), fix: maskValue(each.fix, masker) }));
}

/** How many files and stored flows have errors: of all, or for one flow. */
export function countBroken({ flows }: Service, only?: FlowKey): number {
  const reports = flows.problems().filter(({ flow }) => flow === (only ?? flow));
  return reports.filter(({ problems }) => problems.some(isError)).length;
}

function outlineView(flow: Flow, { mask }: Masker): FlowOutline {
  const masked = (key: string, value: unknown): unknown =>
    key === "description" && typeof value === "string" ? mask(value) : value;
  return JSON.parse(JSON.stringify(outlineOf(flow), masked));
}

export function summaryView(flow: Flow, problems: Problem[], masker: Masker): z.output<typeof flowSummary> {
  return {
    namespace: flow.namespace,
    id: flow.id,
    revision: flow.revision,
    description: maskValue(flow.description, masker),
    disabled: flow.disabled,
    labels: labelsView(flow.labels, masker),
    file: flow.file,
    triggers: flow.triggers.map((each) => ({
      ...outlineTrigger(each),
      description: maskValue(each.description, masker),
    })),
    problems: problemsView(problems, masker),
  };
}

/** An administrator gets a source as it is, or saving it would store the masks. An old revision may hold other keys. */
export async function sourceMasker(context: Context, revision: Flow): Promise<Masker> {
  if (hasRole(context.caller, "admin")) return { mask: (text) => text };
  return hasRole(context.caller, "operator") ? context : withoutPushKeys(context.service, [revision], context);
}

export async function detailView(
  flow: Flow,
  problems: Problem[],
  context: Context,
): Promise<z.output<typeof flowDetail>> {
  const masker = await sourceMasker(context, flow);
  return {
    ...summaryView(flow, problems, masker),
    ...outlineView(flow, masker),
    source: masker.mask(flow.source),
    inputs: maskValue(flow.inputs as Data[], masker),
  };
}
