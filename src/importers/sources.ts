import { readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { type Findings, startOf, unreadable } from "./findings.ts";

const LARGEST_FILE = 64 * 1024 * 1024;
export const STANDARD_INPUT = "-";

export interface Source {
  file: string;
  /** With plain line feeds, and no byte order mark. */
  text: string;
  /** False for one that was found in a folder, which may hold other things too. */
  wasNamed: boolean;
}

/** Reads the named files, and at any depth of the named folders those that `isWanted`. */
export function* readSources(
  paths: readonly string[],
  isWanted: (name: string) => boolean,
  findings: Findings,
): Generator<Source> {
  const seen = new Set<string>();

  function* visit(path: string, wasNamed: boolean, isCandidate: boolean): Generator<Source> {
    const found = findings.attempt(startOf(path), undefined, () => {
      if (path === STANDARD_INPUT) return readText(path);
      const realPath = realpathSync(path);
      if (seen.has(realPath)) return undefined;
      const stats = statSync(path);
      if (!stats.isDirectory() && !wasNamed && !(isCandidate && stats.isFile())) {
        findings.passedOver.push(path);
        return undefined;
      }
      seen.add(realPath);
      return stats.isDirectory() ? readdirSync(path).sort() : readText(path);
    });
    if (typeof found === "string") yield { file: path, text: found, wasNamed };
    if (!Array.isArray(found)) return;
    for (const name of found) {
      if (!name.startsWith(".") && name !== "node_modules") yield* visit(join(path, name), false, isWanted(name));
    }
  }

  for (const path of paths) yield* visit(path, true, true);
}

export function readText(path: string): string {
  if (path !== STANDARD_INPUT && statSync(path).size > LARGEST_FILE) {
    throw unreadable("The file is over 64 MiB.", "Split it.");
  }
  const bytes = readFileSync(path === STANDARD_INPUT ? 0 : path);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r\n?/g, "\n");
  } catch {
    throw unreadable("The file is not UTF-8 text.", "Save it as UTF-8. In PowerShell, use Out-File -Encoding utf8.");
  }
}
