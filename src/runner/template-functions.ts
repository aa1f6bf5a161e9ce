import { createReadStream } from "node:fs";
import { readFile, realpath, stat } from "node:fs/promises";
import { join, posix, relative, sep } from "node:path";
import { text } from "node:stream/consumers";
import type { LogLine } from "../model/log.ts";
import { TriplineError } from "../model/problem.ts";
import type { ScopeFunctions } from "../model/template.ts";
import { wholeLog } from "../store/queries/executions.ts";
import type { Execution } from "./execution.ts";
import { openFile, taskFiles } from "./files.ts";

/** Those that every template has, and those that need an execution. */
export function templateFunctions(execution: Execution): ScopeFunctions {
  return {
    ...execution.parts.surroundings.functions(execution.flow),
    readFile: (path) => textOf(execution, path),
    fileSize: (path) => sizeOf(execution, path),
    fileUri: (path) => uriOf(execution, path),
    errorLogs: () => errorLogs(execution),
    hide: (secret) => execution.secrets.learn(secret),
  };
}

async function errorLogs({ id, journal, parts }: Execution): Promise<LogLine[]> {
  await journal.save();
  const lines: LogLine[] = [];
  for await (const line of wholeLog(parts.store.read, id)) if (line.level === "ERROR") lines.push(line);
  return lines;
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
async function sizeOf(execution: Execution, path: string): Promise<number | undefined> {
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

async function textOf(execution: Execution, path: string): Promise<string> {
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
    const { body, size } = await openFile(execution, path, execution.abort.signal);
    if (size > limit) body.destroy();
    refuseLarge(size);
    return text(body);
  }
  const file = await existingNamespaceFile(execution, path);
  refuseLarge((await stat(file)).size);
  return new TextDecoder().decode(await readFile(file));
}

/** Copies a namespace file among the execution's own, where tasks that take a URI can read it. */
async function uriOf(execution: Execution, path: string): Promise<string> {
  const content = createReadStream(await existingNamespaceFile(execution, path));
  const files = taskFiles(execution, "_files", () => execution.abort.signal);
  return (await files.write(posix.join("/", path).slice(1), content)).uri;
}
