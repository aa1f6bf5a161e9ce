// Row files: Amazon Ion text with one value to a line, in which tasks and triggers hand each other many records.
import type { Readable } from "node:stream";
import { loadIon } from "./ion.ts";
import type { Limits } from "./limits.ts";
import { linesIn } from "./lines.ts";
import { describeError, TriplineError } from "./problem.ts";
import { textChunks } from "./text-chunks.ts";
import type { Value } from "./value.ts";

const ROWS_PER_CHUNK = 200;

export async function* readRows(file: Readable, { maxValueSize }: Limits): AsyncGenerator<Value> {
  // Loaded once the file is being read, since until then nothing would hear of its failure.
  let ion: Awaited<ReturnType<typeof loadIon>> | undefined;
  try {
    let lineNumber = 0;
    for await (const line of linesIn(textChunks(file), maxValueSize)) {
      ion ??= await loadIon();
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
