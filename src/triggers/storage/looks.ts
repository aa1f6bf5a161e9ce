import { hasStatus } from "../../connectors/cloud-request.ts";
import { mapInParallel } from "../../connectors/in-parallel.ts";
import { currentVersion, type ObjectStore } from "../../connectors/object-store/object-store.ts";
import type { Sighting } from "./compare.ts";
import { lastSeen, readSeen } from "./seen.ts";
import { isWatchedKind, type Watch } from "./watch.ts";

export const LOOKS_AT_ONCE = 32;

/** Asks the store about a key. The mark was read earlier, so what the store shows is never older than it. */
export async function look(store: ObjectStore, watch: Watch, { key, mark }: Sighting): Promise<Sighting> {
  const seen = readSeen(mark);
  const object = await currentVersion(store, key, seen && lastSeen(key, seen));
  return { key, mark, object: object && isWatchedKind(watch, object) ? object : undefined };
}

/** Many looks, among which one object that may not be looked at does not hold up the others. */
export class Looks {
  private refusal: unknown;

  constructor(
    private readonly store: ObjectStore,
    private readonly watch: Watch,
  ) {}

  /** Leaves out the keys that the store refuses to show. */
  async at(sightings: Sighting[]): Promise<Sighting[]> {
    const looks = await mapInParallel(sightings, LOOKS_AT_ONCE, (sighting) =>
      look(this.store, this.watch, sighting).catch((error) => this.putOff(error)),
    );
    return looks.filter((each) => each !== undefined);
  }

  /** Keeps an error for later if it may concern one object only, and throws any other. */
  putOff(error: unknown): undefined {
    if (!hasStatus(error, 400, 403, 409) && (error as NodeJS.ErrnoException).code !== "EACCES") throw error;
    this.refusal ??= error;
  }

  throwIfRefused(): void {
    if (this.refusal) throw this.refusal;
  }
}
