import { statfsSync } from "node:fs";
import { TriplineError } from "../model/problem.ts";

const LOOK_EVERY_MS = 500;

/** Gives a check that refuses new work while the disk is nearly full, which leaves accepted work room to finish. */
export function diskReserveCheck(folder: string, reserve: number): () => void {
  let lookedAt = -Infinity;
  let free = Infinity;
  return () => {
    const now = performance.now();
    if (now - lookedAt > LOOK_EVERY_MS) {
      const { bavail, bsize } = statfsSync(folder);
      free = bavail * bsize;
      lookedAt = now;
    }
    if (free >= reserve) return;
    throw new TriplineError("store.disk-full", {
      kind: "unavailable",
      problem: "The disk of the data folder has less free space than the reserve (--disk-reserve).",
      fix: "Free some space or shorten --retention, then send this again.",
    });
  };
}
