import { z } from "zod";
import type { ExecutionNews } from "../../model/notice.ts";
import type { State } from "../../model/states.ts";
import type { CheckContext } from "../../plugin/definition.ts";
import { defineTrigger } from "../../plugin/trigger.ts";
import { type FlowTriggerConfig, flowTriggerConfig } from "./config.ts";
import { interestOf } from "./interest.ts";
import { upstreamNames } from "./joins.ts";
import { observeExecution } from "./observe.ts";

const UNHEARD_STATES: State[] = ["CREATED", "QUEUED", "RESTARTED", "KILLING"];

export const flowTrigger = defineTrigger({
  type: "core.trigger.Flow",
  summary: "Starts a flow when executions of other flows end, start or pause.",
  config: flowTriggerConfig,
  event: z.object({
    executionId: z.string().describe("The upstream execution. With several, the one that completed the set."),
    namespace: z.string().describe("Its flow's namespace."),
    flowId: z.string().describe("Its flow's id."),
    flowRevision: z.int().describe("Its flow's revision."),
    state: z.string().describe("The state that it reached."),
    startDate: z.string().describe("When it was made."),
    labels: z.record(z.string(), z.string()).describe("Its labels."),
    outputs: z
      .record(z.string(), z.unknown())
      .describe("Its flow outputs. With `dependsOn`, also each flow's by its id."),
    upstreams: z
      .array(z.unknown())
      .optional()
      .describe("For each entry that was met: `executionId`, `namespace`, `flowId`, `state` and `outputs`."),
  }),
  examples: [
    { title: "After one flow", config: { dependsOn: [{ namespace: "shop", flowId: "load_orders" }] } },
    {
      title: "After two flows within six hours",
      config: {
        dependsOn: [
          { namespace: "shop", flowId: "load_orders" },
          { namespace: "shop", flowId: "load_refunds" },
        ],
        window: { lookback: "PT6H" },
      },
    },
  ],
  concurrent: true,
  check,
  observer: {
    interest: interestOf,
    observe: observeExecution,
    names: (data) => upstreamNames(data as ExecutionNews),
    inheritance(data) {
      const { files, causes } = data as ExecutionNews;
      return { grantedFiles: files, causes };
    },
  },
});

function check({ config: { states, dependsOn, mode, minSatisfied }, report }: CheckContext<FlowTriggerConfig>): void {
  const unheard = states?.find((state) => UNHEARD_STATES.includes(state));
  if (unheard) {
    const problem = `The trigger is never told that an execution is ${unheard}.`;
    const fix = "Use RUNNING, PAUSED, RETRYING or a final state.";
    report({ code: "flow-trigger.unheard-state", severity: "warning", path: ["states"], problem, fix });
  }
  if (mode === "AT_LEAST" && dependsOn && (minSatisfied ?? Infinity) > dependsOn.length) {
    const problem = `AT_LEAST needs a "minSatisfied" of at most ${dependsOn.length}, the number of entries in "dependsOn".`;
    report({ code: "flow-trigger.min-satisfied", path: ["mode"], problem, fix: "Set it, or use ALL or ANY." });
  }
}
