import { z } from "zod";
import { printRows, readRows } from "../../model/rows.ts";
import { type FinalState, succeeded } from "../../model/states.ts";
import { type Data, isData, type Value } from "../../model/value.ts";
import { type ControlContext, defineControl } from "../../plugin/control.ts";
import { deferred, typedValue } from "../../plugin/fields.ts";
import { convert } from "../core/convert.ts";
import { limitField, runBranches, STARTED, taskList } from "./branches.ts";
import { logging } from "./example-task.ts";
import { fromJsonText, itemTexts } from "./items.ts";

const declaredOutput = z.strictObject({
  id: z.string().describe("Its name."),
  type: z
    .string()
    .refine((type) => type.toUpperCase() !== "SECRET", "Only a flow's own outputs can be SECRET")
    .default("STRING")
    .describe("As for a flow's outputs, save SECRET."),
  value: typedValue().describe("Sees the item and the outputs of its tasks."),
  description: z.string().optional().describe("For readers."),
});

const config = z.strictObject({
  values: deferred(typedValue()).describe("A list, a map, or the URI of a row file."),
  tasks: taskList("Run in order for each item. They read each other's outputs as `outputs.<id>`.").default([]),
  concurrencyLimit: limitField("items", 0),
  transmitFailed: z.boolean().default(true).describe("When false, a failed item neither stops nor fails the loop."),
  outputs: deferred(z.array(declaredOutput)).optional().describe("What each item hands out of the loop."),
  fetchType: z
    .enum(["AUTO", "FETCH", "STORE"])
    .default("AUTO")
    .describe("FETCH gives those as `outputs`, STORE as a row file at `uri`. AUTO stores when the values are a file."),
});

type Context = ControlContext<z.output<typeof config>>;

interface Items extends Data {
  values: string[];
  /** When the values are a map. */
  keys?: string[];
  fromFile?: boolean;
}

export const loop = defineControl({
  type: "core.flow.Loop",
  summary: "Runs tasks for each item, which they read as `item.value`, `item.index` and `item.key`. From Kestra 2.0.",
  config,
  output: z.object({
    iterationCount: z.int().describe("How many items ran."),
    outputs: z.array(z.unknown()).optional().describe("For each item, `{item, outputs}` with what it handed out."),
    uri: z.string().optional().describe("The same, as a row file."),
  }),
  examples: [
    {
      title: "Collect a value from each item",
      config: {
        values: ["eu", "us"],
        tasks: [logging("show", "Region {{ item.value }}")],
        outputs: [{ id: "name", type: "STRING", value: "{{ item.value | upper }}" }],
      },
    },
  ],
  container: true,
  onRestart: { forget: ["outputs", STARTED] },

  async run(context) {
    const { config, once, files } = context;
    const { values, keys, fromFile } = await once("values", () => readItems(context));
    const results: Data[] = [];
    const state = await runBranches(context, values, config.concurrencyLimit, async (value, index) => {
      const { state, result } = await runItem(context, { value, index, key: keys?.[index] });
      results[index] = result;
      return state === "FAILED" && !config.transmitFailed ? "SUCCESS" : state;
    });

    const iterationCount = results.length;
    if (!config.outputs) return { state, outputs: { iterationCount } };
    const stores = config.fetchType === "STORE" || (config.fetchType === "AUTO" && fromFile);
    if (!stores) return { state, outputs: { iterationCount, outputs: results } };
    const uri = await once("outputs", async () => (await files.write("outputs.ion", printRows(results))).uri);
    return { state, outputs: { iterationCount, uri } };
  },
});

async function readItems({ config, files, host }: Context): Promise<Items> {
  const given = fromJsonText(await config.values());
  if (isData(given)) return { keys: Object.keys(given), values: itemTexts(Object.values(given) as Value[]) };
  if (typeof given !== "string" || !given.startsWith("kestra://")) return { values: itemTexts(given) };
  const rows = await Array.fromAsync(readRows(await files.read(given.trim()), host.settings));
  return { values: itemTexts(rows), fromFile: true };
}

async function runItem(context: Context, own: Data & { index: number }): Promise<{ state: FinalState; result: Data }> {
  const { config, run, once, outputsIn } = context;
  const outer = context.variables?.item;
  const { parent: _, parents = [], ...parent } = isData(outer) ? outer : ({} as Data);
  const item = outer ? { ...own, parent, parents: [parent, ...(parents as Value[])] } : own;
  const branch = { iteration: own.index, variables: { item }, isolated: true };
  const state = await run(config.tasks, branch);

  const declared = config.outputs;
  if (!declared || !succeeded(state)) return { state, result: { item: own, outputs: {} } };
  const outputs = await once(`outputs-${own.index}`, async () => {
    const rendered = await declared({ item, outputs: outputsIn(branch) });
    return Object.fromEntries(rendered.map(({ id, type, value }) => [id, convert(value, type)]));
  });
  return { state, result: { item: own, outputs } };
}
