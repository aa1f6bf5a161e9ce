import type { Readable } from "node:stream";
import { type FileAddress, fileUri, mayRead, parseFileUri } from "../model/file-uri.ts";
import { TriplineError } from "../model/problem.ts";
import type { TaskFiles } from "../plugin/ports.ts";
import { fileKey } from "../store/files/storage.ts";
import type { Execution } from "./execution.ts";

export async function openFile(
  execution: Execution,
  uri: string,
  signal: AbortSignal,
): Promise<{ body: Readable; size: number }> {
  if (mayRead(execution, uri)) return execution.parts.triggers.openFile(uri, signal);
  // Half of a secret would get past masking.
  const named = uri.length > 1000 ? `A text of ${uri.length} characters` : `"${uri}"`;
  throw new TriplineError("file.not-readable", {
    kind: "forbidden",
    problem: `${named} is not a file of this execution, of its trigger, or handed over by a parent or subflow.`,
    fix: "Use the URI from a task's outputs or from the trigger, such as outputs.download.uri.",
  });
}

export function taskFiles(execution: Execution, folder: string, signal: () => AbortSignal): TaskFiles {
  function addressOf(name: string): FileAddress {
    const address = { kind: "executions", id: execution.id, path: `${folder}/${name}` } as const;
    if (parseFileUri(fileUri(execution.flow.key, address))) return address;
    const problem = `"${name}" cannot be a file's name.`;
    throw new TriplineError("file.bad-name", { problem, fix: "Use a relative path with no `.` or `..` in it." });
  }

  const { storage } = execution.parts;
  return {
    async write(name, content) {
      const address = addressOf(name);
      return { uri: fileUri(execution.flow.key, address), size: await storage.write(fileKey(address), content) };
    },
    removeFolder: async (name) => storage.removeFolder(fileKey(addressOf(name))),
    read: async (uri) => (await openFile(execution, uri, signal())).body,
    async size(uri) {
      const { body, size } = await openFile(execution, uri, signal());
      body.destroy();
      return size;
    },
    mayRead: (uri) => mayRead(execution, uri),
  };
}
