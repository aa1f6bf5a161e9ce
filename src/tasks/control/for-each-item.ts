import { z } from "zod";
import { printRows } from "../../model/rows.ts";
import type { Data } from "../../model/value.ts";
import { defineControl } from "../../plugin/control.ts";
import { deferred } from "../../plugin/fields.ts";
import { splitFile, splitKeys } from "../files/splitting.ts";
import { runBranches, STARTED } from "./branches.ts";
import { callSubflow, refuseOwnFlow, subflowKeys } from "./subflow.ts";

export const forEachItem = defineControl({
  type: "core.flow.ForEachItem",
  summary:
    "Splits a file into batches of lines, and starts another flow for each. `inputs` sees it as `taskrun.items`.",
  config: subflowKeys.extend({
    items: deferred(z.string()).describe("The file's URI."),
    batch: splitKeys
      .prefault({})
      .describe("How to split it. One line to a batch by default. Blank lines make no batch."),
  }),
  output: z.object({
    splits: z.string().describe("A file with the URI of each batch, one to a line."),
    numberOfBatches: z.int().describe("How many executions were started."),
    iterations: z.record(z.string(), z.int()).describe("With `wait`, how many ended in each state."),
    subflowOutputs: z
      .string()
      .optional()
      .describe("With `wait`, a row file of each batch's flow outputs, in order. SECRET ones stay encrypted."),
  }),
  examples: [
    {
      title: "Load a large file a thousand lines at a time",
      config: {
        items: "{{ trigger.object.uri }}",
        batch: { rows: 1000 },
        namespace: "shop",
        flowId: "load_orders",
        inputs: { file: "{{ taskrun.items }}" },
      },
    },
  ],
  // Kestra runs it as three tasks, under these names.
  outputSuffixes: ["_split", "_items", "_merge"],
  check: refuseOwnFlow,
  onRestart: { forget: ["outputs", STARTED] },

  async run(context) {
    const { config, files, info, once } = context;
    const splitting = { ...config.batch, skipsBlankStart: true };
    const batches = await once("batches", async () => splitFile(context, (await config.items()).trim(), splitting));
    const splits = await once("splits", async () => (await files.write("splits.txt", batches.join("\n"))).uri);
    const iterations: Record<string, number> = {};
    const rows: Data[] = [];
    const state = await runBranches(context, batches, 0, async (items, iteration) => {
      const called = await callSubflow(context, `${iteration}`, { taskrun: { id: info.taskRunId, items, iteration } });
      const ended = called.result.state;
      if (ended) iterations[ended] = (iterations[ended] ?? 0) + 1;
      rows[iteration] = called.result.sealedOutputs ?? {};
      return called.state;
    });
    const store = async (): Promise<string> => (await files.write("outputs.ion", printRows(rows))).uri;
    const subflowOutputs = config.wait ? await once("outputs", store) : undefined;
    return { state, outputs: { splits, numberOfBatches: batches.length, iterations, subflowOutputs } };
  },
});
