import { existsSync } from "node:fs";
import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join, relative } from "node:path";
import { shippedPath } from "../shipped.ts";

export interface Starter {
  written: string[];
  /** These were there already, and are as they were. */
  kept: string[];
  /** The watched folder, below the working directory. */
  inbox: string;
}

export async function writeStarter(folder: string): Promise<Starter> {
  // Inside the flows folder only a dot-folder is safe: a YAML file that landed in any other would run as a flow.
  const inbox = relative(folder, "inbox").startsWith("..") ? "inbox" : ".inbox";
  await mkdir(folder, { recursive: true });
  await mkdir(inbox, { recursive: true });

  const starter: Starter = { written: [], kept: [], inbox };
  const source = shippedPath("flows/starter");
  for (const name of await readdir(source)) {
    const file = join(folder, name);
    const exists = existsSync(file);
    starter[exists ? "kept" : "written"].push(file);
    if (!exists) await writeFile(file, (await readFile(join(source, name), "utf8")).replaceAll("inbox", inbox));
  }
  return starter;
}
