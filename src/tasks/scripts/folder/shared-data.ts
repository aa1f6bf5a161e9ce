import { existsSync } from "node:fs";
import { readFile, rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type Findings, GivenData } from "../output/given-data.ts";
import { OWN_PREFIX } from "./collect.ts";

// A script in a shared folder can echo what was given to the WorkingDirectory, or to an earlier script.
export const FINDINGS = `${OWN_PREFIX}given.json`;

export async function dataGivenTo(folder: string): Promise<GivenData> {
  const file = join(folder, FINDINGS);
  return new GivenData(existsSync(file) ? (JSON.parse(await readFile(file, "utf8")) as Findings) : undefined);
}

/** `writer` keeps apart the drafts of scripts that run side by side. */
export async function recordDataGiven(folder: string, given: GivenData, writer: string): Promise<void> {
  const findings = given.findings();
  if (!findings) return;
  const draft = join(folder, `${FINDINGS}.${writer}`);
  await writeFile(draft, JSON.stringify(findings));
  await rename(draft, join(folder, FINDINGS));
}
