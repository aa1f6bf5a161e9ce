import type { Batching } from "../../flow/compiled.ts";
import type { Place } from "../../store/batches/queries.ts";

export interface Cut {
  /** How many places at the front belong to the first batch. */
  count: number;
  /** Undefined while it is still open. `bytes`: one more event would make it larger than a value may be. */
  closedBy: "size" | "bytes" | "maxWait" | "quiet" | undefined;
  dueAt: number;
}

/**
 * Finds the first batch in a queue, leaving `until` aside. It goes by when each event joined, so a job that looks
 * late, as after a crash, cuts the same batches as one that looks in time.
 */
export function firstCut(
  places: readonly Pick<Place, "joinedAt" | "size">[],
  { size, maxWait, quiet }: Pick<Batching, "size" | "maxWait" | "quiet">,
  { now, maxBytes }: { now: number; maxBytes: number },
): Cut {
  const closesAt = (places[0]?.joinedAt ?? now) + maxWait;
  let count = 0;
  let bytes = 0;
  let dueAt = closesAt;
  const outOfTime = (): Cut => ({ count, closedBy: dueAt === closesAt ? "maxWait" : "quiet", dueAt });

  for (const place of places) {
    if (count > 0 && place.joinedAt >= dueAt) return outOfTime();
    bytes += place.size;
    if (count > 0 && bytes > maxBytes) return { count, closedBy: "bytes", dueAt };
    dueAt = Math.min(closesAt, place.joinedAt + quiet);
    if (++count === size) return { count, closedBy: "size", dueAt };
  }
  return now >= dueAt ? outOfTime() : { count, closedBy: undefined, dueAt };
}
