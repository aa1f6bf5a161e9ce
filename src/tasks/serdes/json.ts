import { z } from "zod";
import { boundedBatches } from "../../connectors/bounded-batches.ts";
import { toJson } from "../../model/json.ts";
import { printRows, readRows } from "../../model/rows.ts";
import { textChunks } from "../../model/text-chunks.ts";
import { defineTask } from "../../plugin/task.ts";
import { charset, convertedFile, from, outputCharset } from "./fields.ts";
import { jsonValues } from "./json-values.ts";

export const ionToJson = defineTask({
  type: "serdes.json.IonToJson",
  summary: "Turns a row file into JSON lines, or into one JSON array.",
  config: z.strictObject({
    from,
    charset: outputCharset,
    newLine: z.boolean().default(true).describe("One value to a line. Otherwise one array."),
  }),
  output: convertedFile,
  examples: [{ title: "A poll's records, for a script", config: { from: "{{ trigger.uri }}" } }],

  async run({ config: { from, newLine }, files, host }) {
    async function* text(): AsyncGenerator<string> {
      let isFirst = true;
      if (!newLine) yield "[";
      for await (const rows of boundedBatches(readRows(await files.read(from), host.settings), { maxItems: 200 })) {
        const values = rows.map(toJson);
        yield newLine ? `${values.join("\n")}\n` : `${isFirst ? "" : ","}${values.join(",")}`;
        isFirst = false;
      }
      if (!newLine) yield "]";
    }
    return { uri: (await files.write(newLine ? "rows.jsonl" : "rows.json", text())).uri };
  },
});

export const jsonToIon = defineTask({
  type: "serdes.json.JsonToIon",
  summary: "Turns JSON lines, or a JSON array, into a row file.",
  config: z.strictObject({
    from,
    charset,
    newLine: z
      .boolean()
      .optional()
      .describe("With true, an array is one row. By default a file that is one array gives its items."),
  }),
  output: convertedFile,
  examples: [{ title: "Read a download", config: { from: "{{ outputs.download.uri }}" } }],

  async run({ config, files, host }) {
    const text = textChunks(await files.read(config.from), config.charset);
    const rows = jsonValues(text, { ...host.settings, opensArray: config.newLine !== true });
    return { uri: (await files.write("rows.ion", printRows(rows))).uri };
  },
});
