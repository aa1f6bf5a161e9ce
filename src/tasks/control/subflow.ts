import { z } from "zod";
import { parseDate } from "../../model/dates.ts";
import type { FinalState } from "../../model/states.ts";
import type { Data } from "../../model/value.ts";
import { type ControlContext, defineControl, type SubflowResult } from "../../plugin/control.ts";
import type { CheckContext } from "../../plugin/definition.ts";
import { deferred, labels, typedValue } from "../../plugin/fields.ts";

export const subflowKeys = z.strictObject({
  namespace: z.string().describe("The other flow's namespace."),
  flowId: z.string().describe("Its id."),
  revision: z.int().min(1).optional().describe("Its current one by default."),
  inputs: deferred(z.record(z.string(), typedValue()))
    .optional()
    .describe("Its inputs. It may read files named in them."),
  labels: deferred(labels).optional().describe("Labels for its execution."),
  inheritLabels: z.boolean().default(false).describe("Also gives it this execution's labels."),
  wait: z.boolean().default(true).describe("Waits for it to end. No worker is held meanwhile."),
  transmitFailed: z.boolean().default(true).describe("With `wait`, takes on its state when that is not SUCCESS."),
  scheduleDate: z.string().optional().describe("Puts its start off until then."),
});

export function refuseOwnFlow({ config, flow, report }: CheckContext<z.output<typeof subflowKeys>>): void {
  if (config.namespace !== flow.namespace || config.flowId !== flow.id) return;
  const fix = "Name another flow. To repeat tasks, use core.flow.LoopUntil.";
  report({ code: "subflow.own-flow", path: ["flowId"], problem: "A flow cannot be its own subflow.", fix });
}

/** Starts the other flow, and gives its result with the state that the calling task takes from it. */
export async function callSubflow(
  { config, spawn, log }: ControlContext<z.output<typeof subflowKeys>>,
  name: string,
  names?: Data,
): Promise<{ state: FinalState; result: SubflowResult }> {
  const { namespace, flowId, revision, inheritLabels, wait, scheduleDate } = config;
  const result = await spawn(name, async () => {
    const startAt = scheduleDate === undefined ? undefined : parseDate(scheduleDate).time;
    const given = { inputs: await config.inputs?.(names), labels: await config.labels?.(names) };
    return { namespace, flowId, revision, inheritLabels, wait, startAt, ...given };
  });
  const { state = "SUCCESS", executionId } = result;
  if (state === "SUCCESS" || !config.transmitFailed) return { state: "SUCCESS", result };
  if (state !== "WARNING") log("ERROR", `Execution ${executionId} of ${namespace}/${flowId} ended ${state}.`);
  // A subflow that was cancelled did not do its work.
  return { state: state === "CANCELLED" ? "FAILED" : state, result };
}

export const subflow = defineControl({
  type: "core.flow.Subflow",
  summary: "Starts another flow, exactly once, and waits for its outputs.",
  config: subflowKeys,
  output: z.object({
    executionId: z.string().describe("Of the other flow."),
    state: z.string().optional().describe("How it ended."),
    outputs: z.record(z.string(), z.unknown()).optional().describe("Its flow outputs."),
  }),
  examples: [
    {
      title: "Load a file in another flow",
      config: { namespace: "shop", flowId: "load_orders", inputs: { file: "{{ trigger.object.uri }}" } },
    },
  ],
  check: refuseOwnFlow,

  async run(context) {
    const { state, result } = await callSubflow(context, "flow");
    return { state, outputs: { executionId: result.executionId, state: result.state, outputs: result.outputs } };
  },
});
