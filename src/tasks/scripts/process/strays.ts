import { existsSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";

/** Process ids cannot all have been used up and begun again in less time. */
const SHORT_RUN_MS = 1000;
const MOST_LOOKED_AT = 200;

/**
 * Whether a process that carries this mark may still run. Searching all processes would take longer than a short script
 * does, so for one of those this looks only at the ids that were given out since its own.
 */
export async function mayHaveStrays(session: number, mark: string, ranMs: number): Promise<boolean> {
  if (!existsSync("/proc/loadavg")) return false;
  const latestId = Number(readFileSync("/proc/loadavg", "latin1").split(" ").at(-1));
  const count = latestId - session;
  if (ranMs > SHORT_RUN_MS || !(count >= 0 && count <= MOST_LOOKED_AT)) return true;

  const files = Array.from({ length: count }, (_, index) => `/proc/${session + index + 1}/environ`);
  const environments = await Promise.all(
    files.filter((file) => existsSync(file)).map((file) => readFile(file, "latin1").catch(() => undefined)),
  );
  // It reads as empty while the process changes its program.
  return environments.some((environment) => environment === "" || environment?.includes(mark));
}
