import { isUtf8 } from "node:buffer";
import { readFile } from "node:fs/promises";
import { TriplineError } from "../model/problem.ts";
import type { Data } from "../model/value.ts";
import { parseJsonObject } from "../operations/json-object.ts";

export async function readTextFile(file: string): Promise<string> {
  const bytes = await readFile(file);
  if (isUtf8(bytes)) return new TextDecoder().decode(bytes);
  throw new TriplineError("cli.not-utf8", { problem: `${file} is not UTF-8 text.`, fix: "Save it as UTF-8." });
}

/** Reads a file that holds what templates are to see as `trigger`. */
export async function readEventFile(file: string): Promise<Data> {
  return parseJsonObject(await readTextFile(file), {
    name: file,
    code: "event.bad-file",
    fix: 'Write what templates are to see as `trigger`, such as {"body": {"id": 7}}.',
  });
}
