import { openAsBlob } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { TriplineError } from "../model/problem.ts";
import type { Data } from "../model/value.ts";

export const INPUT_OPTION = [
  "-i, --input <name=value>",
  "an input; for a FILE input, a path. May be repeated",
] as const;

/** Turns `--input` pairs into what a run takes: text, or a File for a FILE input. */
export async function readInputs(
  declared: readonly Data[],
  given: [string, string][] = [],
): Promise<Record<string, unknown>> {
  const fileInputs = new Set(declared.filter(({ type }) => type === "FILE").map(({ id }) => id));
  const entries = given.map(async ([id, text]) => {
    const isPath = fileInputs.has(id) && !text.startsWith("kestra://");
    return [id, isPath ? await openFile(id, text.replace(/^@/, "")) : text];
  });
  return Object.fromEntries(await Promise.all(entries));
}

async function openFile(id: string, path: string): Promise<File> {
  const stats = await stat(path).catch(() => undefined);
  if (stats?.isFile()) return new File([await openAsBlob(path)], basename(path));
  throw new TriplineError("input.no-file", {
    problem: `Input "${id}": there is no file ${path}.`,
    fix: "Give a file's path.",
  });
}
