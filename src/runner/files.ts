import { createReadStream } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { join, posix, relative, sep } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { fileUri, mayRead, parseFileUri } from "../model/file-uri.ts";
import { TriplineError } from "../model/problem.ts";
import type { TaskFiles } from "../plugin/ports.ts";
import { fileKey } from "../store/files/storage.ts";
import type { Execution } from "./execution.ts";

async function open(execution: Execution, uri: string, signal: AbortSignal): Promise<{ body: Readable; size: number }> {
  if (mayRead(execution, uri)) return execution.parts.triggers.openFile(uri, signal);
  throw new TriplineError("file.not-readable", {
    kind: "forbidden",
    problem: `"${uri.slice(0, 200)}" is not a file of this execution, of its trigger, or handed over by a parent or subflow.`,
    fix: "Use the URI from a task's outputs or from the trigger, such as outputs.download.uri.",
  });
}

export function taskFiles(execution: Execution, folder: string, signal: () => AbortSignal): TaskFiles {
  return {
    async write(name, content) {
      const address = { kind: "executions", id: execution.id, path: `${folder}/${name}` } as const;
      const uri = fileUri(execution.flow.key, address);
      if (!parseFileUri(uri)) {
        const problem = `"${name}" cannot be a file's name.`;
        throw new TriplineError("file.bad-name", { problem, fix: "Use a relative path with no `.` or `..` in it." });
      }
      return { uri, size: await execution.parts.storage.write(fileKey(address), content) };
    },
    read: async (uri) => (await open(execution, uri, signal())).body,
    async size(uri) {
      const { body, size } = await open(execution, uri, signal());
      body.destroy();
      return size;
    },
    mayRead: (uri) => mayRead(execution, uri),
  };
}

/** The real path of a namespace file, unless there is none, it is a dot-file, or it lies outside the folder. */
async function namespaceFile({ flow }: Execution, path: string): Promise<string | undefined> {
  if (flow.namespaceFolder === undefined) return undefined;
  try {
    const root = await realpath(flow.namespaceFolder);
    const real = await realpath(join(root, path));
    const isHidden = path.split("/").some((segment) => segment.startsWith(".") && segment !== ".");
    return isHidden || relative(root, real).split(sep)[0] === ".." ? undefined : real;
  } catch {
    return undefined;
  }
}

async function existingNamespaceFile(execution: Execution, path: string): Promise<string> {
  const file = await namespaceFile(execution, path);
  if (file !== undefined) return file;
  throw new TriplineError("file.not-found", {
    kind: "not-found",
    problem: `There is no namespace file "${path}".`,
    fix: "Namespace files are the files under _files/ beside the flow.",
  });
}

/** The size of a file named as templates name them: by URI, or by its path among the namespace files. */
export async function sizeForTemplate(execution: Execution, path: string): Promise<number | undefined> {
  if (!path.startsWith("kestra://")) {
    const file = await namespaceFile(execution, path);
    return file === undefined ? undefined : (await stat(file)).size;
  }
  try {
    return await taskFiles(execution, "", () => execution.abort.signal).size(path);
  } catch (error) {
    if (error instanceof TriplineError && error.kind === "not-found") return undefined;
    throw error;
  }
}

export async function readForTemplate(execution: Execution, path: string): Promise<string> {
  const limit = execution.parts.host.settings.maxValueSize;
  const refuseLarge = (size: number): void => {
    if (size <= limit) return;
    const problem = `"${path}" is ${size} bytes, and a value may have ${limit} (--max-value-size).`;
    throw new TriplineError("file.too-large", {
      kind: "too-large",
      problem,
      fix: "Hand it to a script through inputFiles.",
    });
  };
  if (path.startsWith("kestra://")) {
    const { body, size } = await open(execution, path, execution.abort.signal);
    if (size > limit) body.destroy();
    refuseLarge(size);
    return text(body);
  }
  const file = await existingNamespaceFile(execution, path);
  refuseLarge((await stat(file)).size);
  return new TextDecoder().decode(await readFile(file));
}

/** Copies a namespace file among the execution's own, where tasks that take a URI can read it. */
export async function uriForTemplate(execution: Execution, path: string): Promise<string> {
  const content = createReadStream(await existingNamespaceFile(execution, path));
  const files = taskFiles(execution, "_files", () => execution.abort.signal);
  return (await files.write(posix.join("/", path).slice(1), content)).uri;
}
