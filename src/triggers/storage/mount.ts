import { readdir, stat } from "node:fs/promises";
import { dirname } from "node:path";
import { TriplineError } from "../../model/problem.ts";
import type { EmitContext } from "../../plugin/trigger.ts";

const KEY = "mounted";

/**
 * An unmounted volume leaves an empty folder behind. Taken at its word, every file would count as deleted, and run
 * again once the volume is back. Device numbers differ by node and by boot, so only "it was a mount point" is kept.
 */
export async function requireVolume({ marks, emit }: EmitContext<unknown>, folder: string): Promise<void> {
  const [own, parent] = await Promise.all([stat(folder), stat(dirname(folder))]);
  const isMounted = own.dev !== parent.dev;
  const wasMounted = (await marks.get([KEY])).has(KEY);
  if (isMounted === wasMounted) return;
  if (wasMounted && (await readdir(folder)).length === 0) {
    throw new TriplineError("storage.unmounted", {
      problem: `${folder} had a volume mounted on it, and is now a plain, empty folder.`,
      fix: "Mount the volume again. If it is gone for good, put any file in the folder.",
      kind: "unavailable",
    });
  }
  await emit([], [{ key: KEY, value: isMounted ? "true" : null }]);
}
