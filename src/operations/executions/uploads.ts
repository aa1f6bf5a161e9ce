import { fileUri, findFileUris, parseFileUri } from "../../model/file-uri.ts";
import { TriplineError } from "../../model/problem.ts";
import { suggestFrom } from "../../model/suggest.ts";
import type { Data, Value } from "../../model/value.ts";
import { fileKey } from "../../store/files/storage.ts";
import type { Service } from "../service.ts";

export interface Uploaded {
  inputs: Data;
  /** Stored files that FILE inputs named instead of bringing their own. The execution needs the right to read them. */
  namedFiles: string[];
}

/**
 * Makes plain values of inputs as a caller gave them. A file for a FILE input is stored with the execution, under
 * `folder`, and becomes its URI; for any other input it becomes its text.
 */
export async function storeUploads(
  service: Service,
  execution: { flow: string; id: string },
  declared: readonly Data[],
  given: Record<string, unknown>,
  folder = "inputs",
): Promise<Uploaded> {
  const types = new Map(declared.map(({ id, type, itemType }) => [String(id), itemType ?? type]));
  const entries = Object.entries(given).flatMap((entry) => byInput(entry, types));
  for (const [id] of entries) refuseUnknown(id, [...types.keys()]);

  const namedFiles: string[] = [];
  async function plain(id: string, value: unknown, place: string): Promise<Value> {
    if (Array.isArray(value)) return Promise.all(value.map((item, index) => plain(id, item, `${place}/${index}`)));
    const isFile = types.get(id) === "FILE";
    if (typeof value === "string" && isFile) namedFiles.push(...findFileUris(value).filter(parseFileUri));
    if (!(value instanceof File)) return value as Value;
    // A browser sends this for a field in which no file was chosen.
    if (value.name === "" && value.size === 0) return null;
    if (!isFile) return value.text();

    service.checkRoom();
    const address = { kind: "executions", id: execution.id, path: `${place}/${safeName(value.name)}` } as const;
    await service.storage.write(fileKey(address), value.stream());
    return fileUri(execution.flow, address);
  }
  const inputs: [string, Value][] = [];
  for (const [id, value] of entries) inputs.push([id, await plain(id, value, `${folder}/${id}`)]);
  return { inputs: Object.fromEntries(inputs), namedFiles };
}

/** Kestra's clients send every file in a part called `files`, with the input's id as the file's name. */
function byInput([name, value]: [string, unknown], types: Map<string, unknown>): [string, unknown][] {
  const files = [value].flat();
  if (name !== "files" || types.has(name) || !files.every((file) => file instanceof File)) return [[name, value]];
  return files.map((file) => [file.name, file]);
}

/** A misspelt input would otherwise run with its default, unnoticed. */
function refuseUnknown(id: string, known: string[]): void {
  if (known.some((each) => each === id || each.startsWith(`${id}.`))) return;
  throw new TriplineError("input.unknown", {
    problem: `There is no input "${id}".`,
    fix: known.length > 0 ? suggestFrom(id, known) : "None are declared.",
  });
}

const LONGEST_NAME = 60;

/** Keeps the end, which has the extension. */
function safeName(name: string): string {
  const base = [...(name.split(/[/\\]/).at(-1) ?? "")].slice(-LONGEST_NAME).join("");
  return (
    base
      .toWellFormed()
      .replace(/\p{Cc}/gu, "_")
      .replace(/^\.+/, "") || "file"
  );
}
