import { z } from "zod";
import type { Flow } from "../../flow/compiled.ts";
import { type ManualRun, refuseDisabled, startManualRun } from "../../intake/starts.ts";
import type { Labels } from "../../model/execution.ts";
import { newId } from "../../model/ids.ts";
import { flowFields, startTime } from "../fields.ts";
import { requireExecution, requireFlow } from "../find.ts";
import { defineOperation } from "../operation.ts";
import type { Service } from "../service.ts";
import { execution } from "./shapes.ts";
import { storeUploads } from "./uploads.ts";
import { fullView } from "./view.ts";

export const labelPairs = z
  .array(z.string().regex(/^[^:]+:/, "Write a label as key:value"))
  .max(100)
  .transform((pairs): Labels => {
    return Object.fromEntries(
      pairs.map((pair) => [pair.slice(0, pair.indexOf(":")), pair.slice(pair.indexOf(":") + 1)]),
    );
  });

export const startExecution = defineOperation({
  name: "executions.start",
  summary: "Runs a flow by hand.",
  route: "POST /executions/{namespace}/{flowId}",
  aliases: ["POST /executions/trigger/{namespace}/{flowId}"],
  role: "operator",
  input: z.object({
    ...flowFields,
    inputs: z.record(z.string(), z.unknown()).default({}).describe("By their ids. Send a form to upload FILE inputs."),
    wait: z.boolean().default(false).describe("Answers only when the execution has ended."),
    labels: labelPairs.optional().describe("Each as key:value."),
    revision: z.int().min(1).optional().describe("The current one by default."),
    scheduleDate: startTime.optional().describe("Puts the start off until then."),
    idempotencyKey: z.string().optional().describe("A repeat with the same key is answered with the first execution."),
  }),
  body: "inputs",
  headers: { idempotencyKey: "Idempotency-Key" },
  output: execution,
  // The execution itself says who started it.
  audit: false,

  async handle({ inputs, wait, labels, revision, scheduleDate, idempotencyKey, ...name }, context) {
    const { service, caller } = context;
    const current = await requireFlow(service, name);
    refuseDisabled(current);
    const flow = revision === undefined ? current : await service.flows.revision(current.key, revision);
    const run = { particulars: { labels, startedBy: caller.name }, startAt: scheduleDate, idempotencyKey };
    const id = await startByHand(service, flow, inputs, run);
    if (wait) await service.intake.completions.finished(id);
    return fullView(context, await requireExecution(service, id));
  },
});

/** Gives the execution's id. `given` may hold uploads, and is laid over any inputs in `run`. */
export async function startByHand(
  service: Service,
  flow: Flow,
  given: Record<string, unknown>,
  run: Omit<ManualRun, "flow" | "id">,
): Promise<string> {
  const id = newId(service.host.clock.now());
  const { inputs, namedFiles } = await storeUploads(service, { flow: flow.key, id }, flow.inputs, given);
  const particulars = { ...run.particulars, inputs: { ...run.particulars?.inputs, ...inputs } };
  if (namedFiles.length > 0) particulars.grantedFiles = namedFiles;
  const { executionId = id } = await startManualRun(service, { ...run, flow, id, particulars });
  return executionId;
}
