import { inParallel } from "../../connectors/in-parallel.ts";
import { compareKeys, type ObjectStore, type StoredObject } from "../../connectors/object-store/object-store.ts";
import type { Scope } from "./scope.ts";
import { isSeen, type KeyRange, rangeBelow, type SeenObjects } from "./seen.ts";

// One short of ten full pages: the tenth then shows the first key of the next range, and no eleventh is needed.
const MARKS_PER_RANGE = 9999;
const RANGES_AT_ONCE = 10;
const MOST_MISSING = 20_000;

/** A key as the store showed it (`object`, absent if it was not there) and as we remember it. */
export interface Sighting {
  key: string;
  object?: StoredObject;
  mark?: string;
}

export interface Differences {
  /** Objects in scope that were listed in a version not yet seen. */
  changed(sightings: Sighting[]): Promise<void>;
  /** Remembered keys that the listing did not show. */
  missing(sightings: Sighting[]): Promise<void>;
}

/**
 * Holds a listing against the marks, page by page, in memory that does not grow with the bucket.
 * It is fastest when the store lists in the order of the marks, and right in any order.
 */
export async function compareListing(
  store: ObjectStore,
  scope: Scope,
  seen: SeenObjects,
  report: Differences,
): Promise<void> {
  const { prefix } = scope.listing;
  // Held back, as far as memory allows, until the listing is whole: a later page may yet show them.
  const missing = await seen.get([prefix]);

  async function reportMissing(): Promise<void> {
    const sightings = [...missing].map(([key, mark]) => ({ key, mark }));
    missing.clear();
    await report.missing(sightings);
  }

  /** Gives the marks of those objects that have one, and notes every other mark in the range as missing. */
  async function marksOf(objects: StoredObject[], range: KeyRange): Promise<Map<string, string>> {
    const strays = objects.filter(({ key }) => compareKeys(key, range.after) <= 0).map(({ key }) => key);
    const marks = await seen.get(strays);
    for (const key of strays) missing.delete(key);
    const listed = new Set(objects.map(({ key }) => key));
    for await (const page of seen.pages(range)) {
      for (const { key, value } of page) {
        if (listed.has(key)) marks.set(key, value);
        else if (scope.isListed(key)) missing.set(key, value);
      }
      if (missing.size >= MOST_MISSING) await reportMissing();
    }
    return marks;
  }

  async function compareRange({ after, through }: KeyRange): Promise<void> {
    let reached = after;
    for await (const page of store.list({ ...scope.listing, after: after === prefix ? undefined : after })) {
      const objects = page.filter(({ key }) => compareKeys(key, through) <= 0);
      const last = objects.reduce((latest, { key }) => (compareKeys(key, latest) > 0 ? key : latest), reached);
      const marks = await marksOf(objects, { after: reached, through: last });
      reached = last;
      const changed = objects
        .filter((object) => !isSeen(marks.get(object.key), object) && !object.isFolder && !scope.rejects(object.key))
        .map((object) => ({ key: object.key, object, mark: marks.get(object.key) }));
      if (changed.length > 0) await report.changed(changed);
      if (store.seekable && objects.length < page.length) break;
    }
    await marksOf([], { after: reached, through });
  }

  const everything = rangeBelow(prefix);
  await inParallel(
    store.seekable ? seen.split(everything, MARKS_PER_RANGE) : [everything],
    RANGES_AT_ONCE,
    compareRange,
  );
  await reportMissing();
}
