import type { Dirent } from "node:fs";
import { readdir, realpath, stat } from "node:fs/promises";
import { join } from "node:path";
import { describeError } from "../../model/problem.ts";

export const NAMESPACE_FILES = "_files";

export interface Listing {
  /** From each flow file's path below the folder to a stamp that changes whenever the file does. */
  files: Map<string, string>;
  /** The real paths of the folders that were read. */
  folders: Set<string>;
  /** From the path of each subfolder that could not be read to the reason. What is in one is unknown, not gone. */
  unreadable: Map<string, string>;
  /** The folder holds nothing at all, not even a dot-file. */
  isBare: boolean;
}

export function isFlowFileName(name: string): boolean {
  return /\.ya?ml$/i.test(name);
}

/**
 * Finds the flow files at any depth, through symbolic links. Throws if the folder itself cannot be read.
 * Stamps cost a system call for each file, and are empty unless asked for.
 */
export async function listFlowFiles(folder: string, { stamps = false } = {}): Promise<Listing> {
  const listing: Listing = { files: new Map(), folders: new Set(), unreadable: new Map(), isBare: true };
  await listInto(listing, folder, "", stamps);
  return listing;
}

async function listInto(listing: Listing, folder: string, prefix: string, stamps: boolean): Promise<void> {
  const real = await realpath(folder);
  // A link may lead back up, or to a folder that is also reached directly.
  if (listing.folders.has(real)) return;
  listing.folders.add(real);

  const everything = await readdir(real, { withFileTypes: true });
  if (everything.length > 0) listing.isBare = false;
  const entries = everything.filter(matters).sort((a, b) => (a.name < b.name ? -1 : 1));
  const found = await Promise.all(
    entries.map((entry) => (stamps || !entry.isFile() ? stampOf(join(real, entry.name)) : "")),
  );
  for (const [index, { name }] of entries.entries()) {
    const stamp = found[index];
    if (stamp === FOLDER) {
      await listInto(listing, join(real, name), `${prefix}${name}/`, stamps).catch((error) => {
        if (!isGone(error)) listing.unreadable.set(`${prefix}${name}/`, describeError(error));
      });
    } else if (stamp !== undefined && isFlowFileName(name)) {
      listing.files.set(prefix + name, stamp);
    }
  }
}

// Kubernetes keeps a volume's real files in dot-folders, and editors keep their locks in dot-files.
function matters(entry: Dirent): boolean {
  const { name } = entry;
  if (name.startsWith(".") || name === NAMESPACE_FILES || name === "node_modules") return false;
  return !entry.isFile() || isFlowFileName(name);
}

const FOLDER = Symbol("folder");

export async function stampOf(path: string): Promise<string | typeof FOLDER | undefined> {
  try {
    const status = await stat(path);
    if (status.isDirectory()) return FOLDER;
    return status.isFile() ? `${status.ino} ${status.size} ${status.mtimeMs} ${status.ctimeMs}` : undefined;
  } catch (error) {
    // Reading the file will fail in the same way, and show that as its problem.
    return isGone(error) ? undefined : describeError(error);
  }
}

function isGone(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === "ENOENT";
}
