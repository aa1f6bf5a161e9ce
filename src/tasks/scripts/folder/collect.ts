import { createReadStream } from "node:fs";
import { join, relative, resolve } from "node:path";
import picomatch from "picomatch";
import { mapInParallel } from "../../../connectors/in-parallel.ts";
import type { StepContext } from "../../../plugin/task.ts";
import type { FileConfig } from "./file-fields.ts";
import { filesBelow } from "./walk.ts";

/** Begins the names of the files that Tripline itself puts in a working directory. */
export const OWN_PREFIX = ".tripline-";

/** Each write waits for a sync, and syncs that overlap share the disk's time. */
const WRITES_AT_ONCE = 16;

/** Stores the files that `outputFiles` matches, and gives their URIs by relative path. */
export async function collectFiles(
  { config, files, log }: StepContext<FileConfig>,
  folder: string,
): Promise<Record<string, string>> {
  if (!config.outputFiles) return {};
  const written = await config.outputFiles({ workingDir: folder });
  const globs = written.map((glob) => relative(folder, resolve(folder, glob)) || "**");
  const bases = globs.map((glob) => picomatch.scan(glob).base);
  const candidates = await filesBelow(
    folder,
    (path, name) =>
      !name.startsWith(OWN_PREFIX) && bases.some((base) => base.startsWith(path) || path.startsWith(base)),
  );

  const paths = new Set<string>();
  for (const glob of globs) {
    const isMatch = picomatch(glob, { dot: true, nonegate: true });
    const matches = candidates.filter((path) => isMatch(path));
    if (matches.length === 0) log("WARN", `No file in the working directory matches "${glob}" in outputFiles.`);
    for (const path of matches) paths.add(path);
  }

  const stored = await mapInParallel(paths, WRITES_AT_ONCE, async (path) => {
    const { uri } = await files.write(path, contentOf(join(folder, path)));
    return [path, uri];
  });
  return Object.fromEntries(stored);
}

/** Opens the file only once there is a reader to hear of an error. */
async function* contentOf(path: string): AsyncIterable<Buffer> {
  yield* createReadStream(path);
}
