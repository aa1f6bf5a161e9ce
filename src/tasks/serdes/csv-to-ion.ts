import { pipeline, Readable } from "node:stream";
import type { Info, Options } from "csv-parse";
import { z } from "zod";
import { describeError, TriplineError } from "../../model/problem.ts";
import { printRows } from "../../model/rows.ts";
import { textChunks } from "../../model/text-chunks.ts";
import type { Data, Value } from "../../model/value.ts";
import { defineTask } from "../../plugin/task.ts";
import { charset, convertedFile, from } from "./fields.ts";

const SEPARATORS = [",", ";", "\t", "|"];
/** Excel reads such a first line, so some programs write one. */
const SEPARATOR_LINE = /^"?sep=(.)"?\r?(\n|\r)/i;

const config = z.strictObject({
  from,
  charset,
  header: z.boolean().default(true).describe("The first row names the columns. Otherwise each row is a list."),
  fieldSeparator: z
    .string()
    .min(1)
    .optional()
    .describe("By default a comma, semicolon, tab or `|`, as the first row has it."),
  textDelimiter: z.string().length(1).default('"').describe("The quote."),
  skipRows: z.int().min(0).default(0).describe("So many lines above the header, such as a title, are left out."),
  skipEmptyRows: z
    .boolean()
    .default(true)
    .describe("Leaves out rows that hold only separators. Blank lines always are."),
  errorOnDifferentFieldCount: z
    .boolean()
    .default(false)
    .describe("Refuses a row that is too short, as one that is too long is."),
});

type Config = z.output<typeof config>;

interface Line {
  record: string[];
  info: Info;
}

export const csvToIon = defineTask({
  type: "serdes.csv.CsvToIon",
  summary: "Turns a CSV file into a row file. Every value stays text, so that 007 and 1.10 stay as they are.",
  config,
  output: convertedFile,
  examples: [{ title: "Read a download", config: { from: "{{ outputs.download.uri }}" } }],

  async run({ config, files, host }) {
    const text = async (): Promise<AsyncGenerator<string>> => textChunks(await files.read(config.from), config.charset);
    const layout = await layoutOf(await text(), config);
    const { parse } = await import("csv-parse");
    const parser = parse({
      ...layout,
      quote: config.textDelimiter,
      escape: config.textDelimiter,
      record_delimiter: ["\r\n", "\n", "\r"],
      info: true,
      relax_column_count: true,
      relax_quotes: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: config.skipEmptyRows,
      max_record_size: host.settings.maxValueSize,
    });
    // An error of either stream surfaces where the lines are read.
    const lines = pipeline(Readable.from(await text()), parser, () => {});
    return { uri: (await files.write("rows.ion", printRows(rowsOf(lines, config)))).uri };
  },
});

async function layoutOf(text: AsyncIterable<string>, config: Config): Promise<Options> {
  let start = "";
  for await (const chunk of text) {
    start += chunk;
    if (start.length > 65_536) break;
  }
  if (start.includes("\0")) throw badCsv("The file holds NUL characters.", 'If it is UTF-16, say so in "charset".');
  const [, declared] = SEPARATOR_LINE.exec(start) ?? [];
  const skipped = config.skipRows + (declared ? 1 : 0);
  const lines = start.split(/\r\n|\r|\n/).slice(skipped);
  const [firstRow = "", secondRow = ""] = lines.filter((line) => line.trim() !== "");
  const delimiter = config.fieldSeparator ?? declared ?? separatorOf(firstRow, config.header ? secondRow : "");
  // A space after every separator of the first row is how the file was typed, and no part of its values.
  const laterFields = firstRow.split(delimiter).slice(1);
  const ltrim = delimiter !== "\t" && laterFields.length > 0 && laterFields.every((field) => field.startsWith(" "));
  return { delimiter, ltrim, from_line: skipped + 1 };
}

/**
 * The commonest in the first row. If the second has only another, the first is a title, and splitting by the second's
 * makes that an error rather than a file of one column.
 */
function separatorOf(firstRow: string, secondRow: string): string {
  const [first, second] = [separatorsIn(firstRow), separatorsIn(secondRow)];
  const [commonest = ","] = first;
  const agree = first.length > 0 && second.includes(commonest);
  return agree ? commonest : (second[0] ?? commonest);
}

/** Those outside quotes, the commonest first. */
function separatorsIn(row: string): string[] {
  const unquoted = row.replace(/"[^"]*("|$)/g, "");
  const countOf = (separator: string): number => unquoted.split(separator).length - 1;
  return SEPARATORS.filter((separator) => countOf(separator) > 0).sort((one, other) => countOf(other) - countOf(one));
}

async function* rowsOf(lines: AsyncIterable<Line>, config: Config): AsyncGenerator<Value> {
  let names: string[] | undefined;
  try {
    for await (const line of lines) {
      if (!config.header) yield line.record;
      else if (names) yield rowOf(line, names, config);
      else names = namesIn(line);
    }
  } catch (error) {
    const isSyntax = error instanceof Error && "code" in error && String(error.code).startsWith("CSV_");
    throw isSyntax ? badCsv(`The file is not CSV: ${describeError(error)}.`, "Check its quotes.") : error;
  }
}

function namesIn({ record, info }: Line): string[] {
  const names = record.map((name) => name.trim());
  const twice = names.find((name, index) => name !== "" && names.indexOf(name) < index);
  if (twice === undefined) return names;
  throw badCsv(
    `The header on line ${info.lines} has two columns named "${twice}".`,
    'Rename one, or set "header" to false.',
  );
}

function rowOf({ record, info }: Line, names: string[], config: Config): Data {
  const nameless = record.findIndex((field, index) => field !== "" && !names[index]);
  if (nameless >= 0) {
    throw badCsv(
      `Line ${info.lines} has a value in column ${nameless + 1}, which the header does not name.`,
      'If a title stands above the header, set "skipRows". Otherwise check "fieldSeparator" and the quotes.',
    );
  }
  if (config.errorOnDifferentFieldCount && record.length !== names.length) {
    throw badCsv(
      `Line ${info.lines} has ${record.length} fields, and the header has ${names.length}.`,
      "Correct the file.",
    );
  }
  return Object.fromEntries(names.flatMap((name, index) => (name === "" ? [] : [[name, record[index] ?? null]])));
}

function badCsv(problem: string, fix: string): TriplineError {
  return new TriplineError("serdes.bad-csv", { problem, fix });
}
