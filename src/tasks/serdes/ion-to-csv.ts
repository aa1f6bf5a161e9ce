import { z } from "zod";
import { boundedBatches } from "../../connectors/bounded-batches.ts";
import { textOf } from "../../model/json.ts";
import { readRows } from "../../model/rows.ts";
import { isData, type Value } from "../../model/value.ts";
import { defineTask } from "../../plugin/task.ts";
import { convertedFile, from, outputCharset } from "./fields.ts";

const FORMULA_START = /^[\t\r]|^\s*[=+\-@＝＋－＠]/;
const PLAIN_NUMBER = /^[+-]?(\d[\d,.]*|\.\d+)(e[+-]?\d+)?$/i;
const SCALAR_COLUMN = "value";

export const ionToCsv = defineTask({
  type: "serdes.csv.IonToCsv",
  summary: "Turns a row file into a CSV file, with a column for every field that any row has.",
  config: z.strictObject({
    from,
    charset: outputCharset,
    header: z.boolean().default(true).describe("Writes the columns' names first."),
    fieldSeparator: z.string().min(1).default(",").describe("Between fields."),
    textDelimiter: z.string().length(1).default('"').describe("The quote."),
    lineDelimiter: z.string().min(1).default("\n").describe("After each row."),
    alwaysDelimitText: z.boolean().default(false).describe("Quotes every field."),
    escapeFormulas: z
      .boolean()
      .default(true)
      .describe("Puts ' before text that a spreadsheet would run as a formula. Numbers such as -5 are left alone."),
  }),
  output: convertedFile,
  examples: [{ title: "A poll's records, for a spreadsheet", config: { from: "{{ trigger.uri }}" } }],

  async run({ config, files, host }) {
    const { stringify } = await import("csv-stringify/sync");
    // A first pass, since the last row may have a field that no other has.
    const names = new Set<string>();
    for await (const row of readRows(await files.read(config.from), host.settings)) {
      if (!Array.isArray(row)) for (const name of isData(row) ? Object.keys(row) : [SCALAR_COLUMN]) names.add(name);
    }
    const columns = [...names];

    const cellOf = (value: Value | undefined): string => {
      const text = value == null ? "" : textOf(value);
      return config.escapeFormulas && FORMULA_START.test(text) && !PLAIN_NUMBER.test(text) ? `'${text}` : text;
    };
    const cellsOf = (row: Value): string[] => {
      if (Array.isArray(row)) return row.map(cellOf);
      const fields = isData(row) ? row : { [SCALAR_COLUMN]: row };
      return columns.map((name) => (Object.hasOwn(fields, name) ? cellOf(fields[name]) : ""));
    };
    const print = (lines: string[][]): string =>
      stringify(lines, {
        delimiter: config.fieldSeparator,
        quote: config.textDelimiter,
        escape: config.textDelimiter,
        record_delimiter: config.lineDelimiter,
        quoted: config.alwaysDelimitText,
        // A spreadsheet may split on any of these, and a lone empty field would look like a blank line.
        quoted_match: /[\r\n,;\t]/,
        quoted_empty: columns.length === 1 || undefined,
      });

    async function* text(): AsyncGenerator<string> {
      if (config.header && columns.length > 0) yield print([columns.map(cellOf)]);
      const rows = readRows(await files.read(config.from), host.settings);
      for await (const batch of boundedBatches(rows, { maxItems: 200 })) yield print(batch.map(cellsOf));
    }
    return { uri: (await files.write("rows.csv", text())).uri };
  },
});
