import { createReadStream, createWriteStream, existsSync } from "node:fs";
import { copyFile, mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import picomatch from "picomatch";
import type { StepContext } from "../../../plugin/task.ts";
import { TaskError } from "../../../plugin/task-error.ts";
import type { GivenData } from "../output/given-data.ts";
import type { FileConfig, NamespaceFiles } from "./file-fields.ts";
import { filesBelow, isInside } from "./walk.ts";

const LONE_URI = /^\s*(kestra:\/\/\S+)\s*$/;

/** A script's or a WorkingDirectory's folder, while it is being filled. */
export interface Stage {
  readonly context: StepContext<FileConfig>;
  readonly folder: string;
  readonly given: GivenData;
}

/** Input files come last, so that one replaces a namespace file of the same name. */
export async function stageFiles(stage: Stage): Promise<void> {
  const { namespaceFiles, inputFiles } = stage.context.config;
  if (namespaceFiles?.enabled) await copyNamespaceFiles(stage, namespaceFiles);

  const inputs = (await inputFiles?.({ workingDir: stage.folder }, stage.given.addText)) ?? {};
  for (const [name, content] of Object.entries(inputs)) {
    const path = await vacate(stage.folder, name);
    const [, uri] = LONE_URI.exec(content) ?? [];
    if (uri) await copyStoredFile(stage, uri, path);
    else await writeFile(path, content);
  }
}

export async function copyStoredFile({ context, given }: Stage, uri: string, path: string): Promise<void> {
  const content = await context.files.read(uri);
  await pipeline(content, (chunks) => given.addFile(chunks), createWriteStream(path), { signal: context.signal });
  await addUnzipped(given, path, context.signal);
}

/** A script that is given a gzipped file may well print what is in it. */
async function addUnzipped(given: GivenData, path: string, signal: AbortSignal): Promise<void> {
  const nowhere = new Writable({ write: (_chunk, _encoding, done) => done() });
  try {
    await pipeline(createReadStream(path), createGunzip(), (chunks) => given.addFile(chunks), nowhere, { signal });
  } catch {
    // Most files are not gzipped.
    signal.throwIfAborted();
  }
}

async function copyNamespaceFiles({ context, folder }: Stage, { include, exclude }: NamespaceFiles): Promise<void> {
  const source = context.info.namespaceFolder;
  if (source === undefined || !existsSync(source)) {
    context.log("WARN", `There are no namespace files to copy: ${source ?? "_files"} does not exist.`);
    return;
  }
  const isIncluded = atAnyDepth(include?.length ? include : ["*"]);
  const isExcluded = atAnyDepth(exclude ?? []);
  for (const name of await filesBelow(source, (_, entry) => !entry.startsWith("."))) {
    if (isIncluded(name) && !isExcluded(name)) await copyFile(join(source, name), await vacate(folder, name));
  }
}

function atAnyDepth(globs: string[]): (path: string) => boolean {
  return picomatch(globs.map((glob) => glob.replace(/^(\.?\/)?/, (anchor) => (anchor ? "" : "**/"))));
}

/** Makes room for a new file. In a shared folder, an earlier task may have left a read-only file or a link there. */
export async function vacate(folder: string, name: string): Promise<string> {
  const path = resolve(folder, name);
  if (!isInside(folder, path) || name.includes("\0")) {
    throw new TaskError("script.bad-file-name", {
      problem: `The input file "${name}" would not be inside the working directory.`,
      fix: "Give it a relative path with no `..` in it.",
    });
  }
  await mkdir(dirname(path), { recursive: true });
  await rm(path, { force: true });
  return path;
}
