import { readdir, realpath, stat } from "node:fs/promises";
import { join, sep } from "node:path";

export function isInside(folder: string, path: string): boolean {
  return path.startsWith(folder + sep);
}

/**
 * The regular files below `root`, as relative paths with `/`. A link is followed only while it stays inside `root`.
 * `visits` is asked about each file and folder, by its relative path and its name.
 */
export async function filesBelow(root: string, visits: (path: string, name: string) => boolean): Promise<string[]> {
  const realRoot = await realpath(root);
  const found: string[] = [];

  async function walk(prefix: string, folder: string, ancestors: string[]): Promise<void> {
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      const path = prefix + entry.name;
      if (!visits(path, entry.name)) continue;

      const location = join(folder, entry.name);
      const target = entry.isSymbolicLink() ? await realpath(location).catch(() => "") : location;
      if (!isInside(realRoot, target) || ancestors.includes(target)) continue;

      const kind = entry.isSymbolicLink() ? await stat(target) : entry;
      if (kind.isFile()) found.push(path);
      else if (kind.isDirectory()) await walk(`${path}/`, target, [...ancestors, target]);
    }
  }

  await walk("", realRoot, []);
  return found.sort();
}
