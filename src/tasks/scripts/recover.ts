import { existsSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { join } from "node:path";
import type { Host } from "../../plugin/ports.ts";
import { removeRecordedContainers } from "./container/engine.ts";
import { createLayout, discard, scriptsFolder } from "./folder/layout.ts";

/** A shared folder waits this long for its execution, which may have gone on elsewhere, to come back. */
const SHARED_FOLDER_LIFE_MS = 30 * 24 * 3_600_000;

/** Clears away what a crash left behind. */
export async function recoverScripts(host: Host): Promise<void> {
  if (!existsSync(scriptsFolder(host))) return;
  const { containers, work, shared } = host.shared(createLayout);
  await removeRecordedContainers(containers);
  for (const name of await readdir(work)) await discard(host, join(work, name));
  for (const name of await readdir(shared)) {
    const folder = join(shared, name);
    if ((await stat(folder)).mtimeMs < host.clock.now() - SHARED_FOLDER_LIFE_MS) await discard(host, folder);
  }
}
