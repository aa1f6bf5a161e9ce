// Row files: Amazon Ion text with one value to a line, in which tasks and triggers hand each other many records.
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { loadIon } from "./ion.ts";
import { describeError, TriplineError } from "./problem.ts";
import { textChunks } from "./text-chunks.ts";
import type { Value } from "./value.ts";

const ROWS_PER_CHUNK = 200;

export async function* readRows(file: Readable): AsyncGenerator<Value> {
  const text = Readable.from(textChunks(file));
  try {
    const ion = await loadIon();
    let lineNumber = 0;
    for await (const line of createInterface({ input: text, crlfDelay: Infinity })) {
      lineNumber++;
      let rows: Value[];
      try {
        // Trimming also drops the byte order mark of a file that was joined to this one.
        rows = ion.parse(line.trim());
      } catch (cause) {
        throw new TriplineError("rows.not-ion", {
          problem: `Line ${lineNumber} of the file is not an Ion value: ${describeError(cause)}.`,
          fix: "A row file has one value to a line. Convert others with serdes.csv.CsvToIon or serdes.json.JsonToIon.",
          cause,
        });
      }
      yield* rows;
    }
  } finally {
    text.destroy();
    file.destroy();
  }
}

/** The text of a row file, in chunks, for `files.write`. */
export async function* printRows(rows: Iterable<Value> | AsyncIterable<Value>): AsyncGenerator<string> {
  const ion = await loadIon();
  let chunk: Value[] = [];
  for await (const row of rows) {
    if (chunk.push(row) < ROWS_PER_CHUNK) continue;
    yield `${ion.print(chunk)}\n`;
    chunk = [];
  }
  if (chunk.length > 0) yield `${ion.print(chunk)}\n`;
}
