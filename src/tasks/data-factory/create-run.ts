import { z } from "zod";
import { checkAzureConnection } from "../../connectors/azure.ts";
import { Factory, factoryFields, unnamedFactory } from "../../connectors/data-factory.ts";
import { defineControl } from "../../plugin/control.ts";
import { deferred, duration, typedValue } from "../../plugin/fields.ts";
import { cancelRun, followRun } from "./follow.ts";
import { startedRun, startRun } from "./start.ts";

const config = z.strictObject({
  pipelineName: z.string().min(1).describe("The pipeline to run."),
  parameters: deferred(z.record(z.string(), typedValue()))
    .optional()
    .describe("Its parameters. A lone expression keeps its type."),
  wait: z
    .boolean()
    .default(true)
    .describe("Waits for the run, and fails unless it succeeds. A `timeout` or a kill cancels it."),
  checkFrequency: z
    .strictObject({
      interval: duration()
        .refine((milliseconds) => milliseconds >= 1000, "It must be a second or more.")
        .prefault("PT15S")
        .describe("The time between two looks at the run."),
    })
    .prefault({})
    .describe("How often to ask for the result."),
  ...factoryFields,
});

export type CreateRunConfig = z.output<typeof config>;

export const createRun = defineControl({
  type: "azure.datafactory.CreateRun",
  summary: "Runs a pipeline of Azure Data Factory or Synapse, and waits for its result without holding a worker.",
  config,
  output: z.object({
    runId: z.string().describe("The pipeline run."),
    status: z.string().optional().describe("With `wait`: Succeeded, Failed or Cancelled."),
  }),
  examples: [
    {
      title: "Load a window's orders, as the machine's managed identity",
      config: {
        subscriptionId: "{{ envs.azure_subscription_id }}",
        resourceGroupName: "data",
        factoryName: "shop",
        pipelineName: "load_orders",
        parameters: { from: "{{ trigger.windowStart }}", to: "{{ trigger.windowEnd }}" },
      },
    },
  ],
  onRestart: "afresh",
  check(context) {
    const { given, report } = context;
    checkAzureConnection(context);
    if (given.workspaceName ?? (given.subscriptionId && given.resourceGroupName && given.factoryName)) return;
    const { code, problem, fix = "" } = unnamedFactory();
    report({ code, path: [], problem, fix });
  },

  async run(context) {
    const factory = new Factory(context.host, context.config);
    const runId = await startRun(context, factory);
    context.setOutputs({ runId });
    if (!context.config.wait) return { state: "SUCCESS" };

    const { status, message } = await followRun(context, factory, runId);
    context.setOutputs({ runId, status });
    if (status !== "Succeeded") throw new Error(`The pipeline run ${runId} ended as ${status}. ${message}`.trim());
    return { state: "SUCCESS" };
  },

  async onKill(context) {
    const runId = startedRun(context);
    if (runId && context.config.wait) await cancelRun(context, new Factory(context.host, context.config), runId);
  },
});
