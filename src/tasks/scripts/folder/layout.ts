import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { rm, rmdir } from "node:fs/promises";
import { join } from "node:path";
import type { Host } from "../../../plugin/ports.ts";

const FOLDERS = ["work", "shared", "containers", "venvs", "packages"] as const;

/**
 * - `work`: a folder for each running script.
 * - `shared`: a folder for each WorkingDirectory.
 * - `containers`: a file for each container that may exist, named after it and holding its engine's name.
 * - `venvs`, `packages`: Python's environment for each flow, and the cache of `dependencies`.
 */
export type Layout = Record<(typeof FOLDERS)[number], string>;

export function scriptsFolder({ settings }: Host): string {
  return join(settings.data, "scripts");
}

/** For `host.shared`. */
export function createLayout(host: Host): Layout {
  mkdirSync(scriptsFolder(host), { recursive: true, mode: 0o700 });
  const root = realpathSync(scriptsFolder(host));
  // Node and npm look upwards for a package.json. This keeps them out of any project that the data folder lies in.
  writeFileSync(join(root, "package.json"), "{}\n");
  for (const name of FOLDERS) mkdirSync(join(root, name), { recursive: true });
  return Object.fromEntries(FOLDERS.map((name) => [name, join(root, name)])) as Layout;
}

/** A folder that will not go is no reason to fail the work that was done in it. */
export async function discard({ logger }: Host, folder: string): Promise<void> {
  // Most scripts leave their folder empty, and then one system call does it.
  await rmdir(folder)
    .catch(() => rm(folder, { recursive: true, force: true }))
    .catch((error) => logger.warn({ folder, err: error }, "A script's folder could not be removed."));
}
