import { inParallel } from "../../connectors/in-parallel.ts";
import { compareKeys, type ObjectStore, type StoredObject } from "../../connectors/object-store/object-store.ts";
import type { Scope } from "./scope.ts";
import { isSeen, type KeyRange, rangeBelow, type SeenObjects } from "./seen.ts";

// One short of ten full pages: the tenth then shows the first key of the next range, and no eleventh is needed.
const MARKS_PER_RANGE = 9999;
const RANGES_AT_ONCE = 10;
// Past this, keys that a store lists out of order (a directory bucket, a Data Lake account) each cost a direct look.
const MOST_MISSING = 250_000;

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

  /** Fills in the marks of sightings that are in order and within the range. Its other marks are missing. */
  async function merge(sightings: Sighting[], range: KeyRange): Promise<void> {
    let next = 0;
    for await (const page of seen.pages(range)) {
      for (const { key, value } of page) {
        let sighting = sightings[next];
        while (sighting && sighting.key !== key && compareKeys(sighting.key, key) < 0) sighting = sightings[++next];
        if (sighting?.key === key) {
          sighting.mark = value;
          next++;
        } else if (scope.isListed(key)) missing.set(key, value);
      }
      if (missing.size >= MOST_MISSING) await reportMissing();
    }
  }

  /** For keys that a store lists later than their place, where the merge has already passed. */
  async function lookUp(sightings: Sighting[]): Promise<void> {
    const marks = await seen.get(sightings.map(({ key }) => key));
    for (const sighting of sightings) {
      sighting.mark = marks.get(sighting.key);
      missing.delete(sighting.key);
    }
  }

  function isChanged({ object, mark }: Sighting): boolean {
    return object !== undefined && !isSeen(mark, object) && scope.includes(object);
  }

  async function compareRange({ after, through }: KeyRange): Promise<void> {
    let reached = after;
    for await (const page of store.list({ ...scope.listing, after: after === prefix ? undefined : after })) {
      const listed = page.map((object): Sighting => ({ key: object.key, object, mark: undefined }));
      listed.sort((first, second) => compareKeys(first.key, second.key));
      const sightings = listed.slice(0, listed.findLastIndex(({ key }) => compareKeys(key, through) <= 0) + 1);
      const firstAhead = sightings.findIndex(({ key }) => compareKeys(key, reached) > 0);
      const ahead = firstAhead === -1 ? [] : sightings.slice(firstAhead);
      const last = ahead.at(-1)?.key ?? reached;
      await lookUp(sightings.slice(0, sightings.length - ahead.length));
      await merge(ahead, { after: reached, through: last });
      reached = last;
      await report.changed(sightings.filter(isChanged));
      if (store.seekable && sightings.length < page.length) break;
    }
    await merge([], { after: reached, through });
  }

  const everything = rangeBelow(prefix);
  await inParallel(
    store.seekable ? seen.split(everything, MARKS_PER_RANGE) : [everything],
    RANGES_AT_ONCE,
    compareRange,
  );
  await reportMissing();
}
