// What has changed in a folder since an earlier look, as a tar from which the same changes can be made elsewhere.
import {
  createReadStream,
  createWriteStream,
  lstatSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
} from "node:fs";
import { chmod, lstat, mkdir, rm, symlink, utimes } from "node:fs/promises";
import { join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { json } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Pack } from "tar-stream";
import { OWN_PREFIX } from "./collect.ts";
import { FINDINGS } from "./shared-data.ts";
import { vacate } from "./stage.ts";

/** The tar's first entry: the paths that are gone, as JSON. */
const REMOVED = `${OWN_PREFIX}removed`;
const OWNER_MAY_ALL = 0o700;

// A trip through the thread pool costs many times what a look at a small local file does, so those are synchronous.
const LOOKS_PER_TURN = 1000;
const LARGEST_READ_AT_ONCE = 1024 * 1024;

/** Each path below a folder, after its parents, with a text that differs once its file does. */
export type Stamps = [path: string, stamp: string][];

export interface Changes {
  changed: string[];
  removed: string[];
}

export async function stampsOf(folder: string): Promise<Stamps> {
  const stamps: Stamps = [];
  const prefixes = [""];
  for (const prefix of prefixes) {
    for (const name of readdirSync(join(folder, prefix))) {
      const path = prefix + name;
      // The rest of Tripline's own files served one script only.
      if (path.startsWith(OWN_PREFIX) && path !== FINDINGS) continue;
      const stats = lstatSync(join(folder, path));
      if (stats.isDirectory()) prefixes.push(`${path}/`);
      if (stamps.push([path, stampOf(stats)]) % LOOKS_PER_TURN === 0) await nextTurn();
    }
  }
  return stamps;
}

// Unlike the time of modification, that of change cannot be set back, as `tar` and `cp -p` would.
function stampOf(stats: Stats): string {
  return stats.isDirectory() ? `${stats.mode}` : `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}

export function changesBetween(before: Stamps, after: Stamps): Changes {
  const [earlier, later] = [new Map(before), new Map(after)];
  return {
    changed: [...later.keys()].filter((path) => earlier.get(path) !== later.get(path)),
    removed: [...earlier.keys()].filter((path) => !later.has(path)),
  };
}

export async function* packChanges(folder: string, changes: Changes): AsyncGenerator<Uint8Array> {
  const tar = (await loadTar()).pack();
  addEntries(tar, folder, changes).then(
    () => tar.finalize(),
    (error: Error) => tar.destroy(error),
  );
  yield* tar as AsyncIterable<Uint8Array>;
}

async function addEntries(tar: Pack, folder: string, { changed, removed }: Changes): Promise<void> {
  const add = (header: Parameters<Pack["entry"]>[0], content: Buffer | string = ""): Promise<void> =>
    new Promise((resolve, reject) => {
      tar.entry(header, content, (error) => (error ? reject(error) : resolve())).on("error", reject);
    });

  await add({ name: REMOVED }, JSON.stringify(removed));
  for (const name of changed) {
    const path = join(folder, name);
    const stats = lstatSync(path);
    const header = { name, mode: stats.mode, mtime: stats.mtime };
    if (stats.isDirectory()) {
      await add({ ...header, type: "directory" });
    } else if (stats.isSymbolicLink()) {
      await add({ ...header, type: "symlink", linkname: readlinkSync(path) });
    } else if (stats.size > LARGEST_READ_AT_ONCE) {
      const content = createReadStream(path, { highWaterMark: LARGEST_READ_AT_ONCE });
      await pipeline(content, tar.entry({ ...header, size: stats.size }) as unknown as Writable);
    } else if (stats.isFile()) {
      await add(header, readFileSync(path));
    }
  }
}

export async function applyChanges(folder: string, packed: Readable): Promise<void> {
  const tar = (await loadTar()).extract();
  // The loop meets the same failure.
  pipeline(packed, tar as unknown as Writable).catch(() => undefined);
  for await (const entry of tar) {
    const { name, type, linkname, mode = 0, mtime = new Date() } = entry.header;
    const content = entry as AsyncIterable<Uint8Array>;
    const path = join(folder, name);
    if (name === REMOVED) {
      for (const gone of (await json(content)) as string[]) await remove(join(folder, gone));
    } else if (type === "directory") {
      if (!(await lstat(path).catch(() => undefined))?.isDirectory()) await mkdir(await vacate(folder, name));
      await chmod(path, mode | OWNER_MAY_ALL);
    } else if (type === "symlink") {
      await remove(path);
      await symlink(linkname ?? "", path);
    } else {
      await remove(path);
      await pipeline(content, createWriteStream(path));
      await chmod(path, mode);
      await utimes(path, mtime, mtime);
    }
    entry.resume();
  }
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true });
}

/** The bundle keeps only the default export of a CommonJS package that is loaded with import(). */
async function loadTar(): Promise<Pick<typeof import("tar-stream"), "pack" | "extract">> {
  return (await import("tar-stream")).default;
}
