import { TriplineError } from "./problem.ts";

const LINE_BREAK = /\r\n?|\n/;

/** The lines of a text that comes in chunks. Unlike `readline`, it refuses a long line before it fills the memory. */
export async function* linesIn(chunks: AsyncIterable<string>, longest: number): AsyncGenerator<string> {
  let line = "";
  let number = 1;
  let isAfterReturn = false;
  for await (const chunk of chunks) {
    if (chunk === "") continue;
    const pieces = (isAfterReturn && chunk.startsWith("\n") ? chunk.slice(1) : chunk).split(LINE_BREAK);
    isAfterReturn = chunk.endsWith("\r");
    for (const [index, piece] of pieces.entries()) {
      line += piece;
      if (line.length > longest) throw tooLong(number, longest);
      if (index === pieces.length - 1) break;
      yield line;
      line = "";
      number++;
    }
  }
  if (line !== "") yield line;
}

function tooLong(number: number, longest: number): TriplineError {
  return new TriplineError("file.line-too-long", {
    kind: "too-large",
    problem: `Line ${number} of the file is over the limit of ${longest} bytes (--max-value-size).`,
    fix: "Give a file with one record to a line. serdes.json.JsonToIon makes one from a JSON list.",
  });
}
