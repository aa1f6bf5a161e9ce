import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compareKeys, versionOf } from "../../src/connectors/object-store/object-store.ts";
import { compareListing } from "../../src/triggers/storage/compare.ts";
import { SeenObjects } from "../../src/triggers/storage/seen.ts";

const object = (key: string) => ({ key, etag: "etag", size: 1, modifiedAt: 0 });
const byBytes = (first: string, second: string) => Buffer.compare(Buffer.from(first), Buffer.from(second));

/** A store that lists `listed` in the order given, which no real server can be made to do. */
async function compare(
  listed: string[],
  remembered: string[],
  { pageSize = 1000, seekable = false, failAt = -1 } = {},
) {
  const marks = remembered
    .toSorted(byBytes)
    .map((key) => ({ key: `o/${key}`, value: `${versionOf(object(key))}\tpresent\t` }));
  const values = new Map(marks.map(({ key, value }) => [key, value]));
  const seen = new SeenObjects({
    get: async (keys) => new Map(keys.filter((key) => values.has(key)).map((key) => [key, values.get(key)])),
    range: async ({ after, through = "", skip = 0, limit }) =>
      marks
        .filter(({ key }) => compareKeys(key, after) > 0 && compareKeys(key, through) <= 0)
        .slice(skip, skip + limit),
  });
  const found = { changed: [] as string[], missing: [] as string[], requests: 0, starts: 0, failed: false };
  async function* list({ after = "" }) {
    found.starts++;
    const keys = listed.filter((key) => compareKeys(key, after) > 0);
    for (let start = 0; start < keys.length; start += pageSize) {
      if (found.requests++ === failAt) throw new Error("The listing broke off.");
      yield keys.slice(start, start + pageSize).map(object);
    }
  }
  const scope = { listing: { prefix: "" }, isListed: () => true, includes: () => true };
  await compareListing({ list, seekable }, scope, seen, {
    changed: async (sightings) => void found.changed.push(...sightings.map(({ key }) => key)),
    missing: async (sightings) => void found.missing.push(...sightings.map(({ key }) => key)),
  }).catch(() => {
    found.failed = true;
  });
  return found;
}

const key = fc.string({ unit: fc.constantFrom("a", "/", "-", "é", "～", "😀"), minLength: 1, maxLength: 3 });
const keys = fc.uniqueArray(key, { maxLength: 40 });
const numbered = (count: number) => Array.from({ length: count }, (_, index) => String(100_000 + index));

describe("comparing a listing with what was seen", () => {
  it("orders keys by their bytes", async () => {
    await fc.assert(
      fc.property(key, key, (first, second) => Math.sign(compareKeys(first, second)) === byBytes(first, second)),
    );
  });

  it("finds exactly the new and the missing keys, in whatever order and pages the store lists", async () => {
    await fc.assert(
      fc.property(keys, keys, fc.integer({ min: 1, max: 8 }), async (listed, remembered, pageSize) => {
        const { changed, missing } = await compare(listed, remembered, { pageSize });
        expect(changed.sort()).toEqual(listed.filter((key) => !remembered.includes(key)).sort());
        expect(missing.sort()).toEqual(remembered.filter((key) => !listed.includes(key)).sort());
      }),
    );
  });

  it("lists a large bucket as several ranges, at the cost of one request more", async () => {
    const all = numbered(25_000);

    expect(await compare(all, all, { seekable: true })).toMatchObject({
      starts: 3,
      requests: 26,
      changed: [],
      missing: [],
    });
  });

  it("finds changes at the very edges of those ranges", async () => {
    const all = numbered(25_000);
    const added = ["0", "109998a", "119997a", "9"];
    const removed = ["109998", "109999", "124999"];
    const listed = [...all.filter((key) => !removed.includes(key)), ...added].sort();
    const { changed, missing } = await compare(listed, all, { seekable: true });

    expect([changed.sort(), missing.sort()]).toEqual([added, removed]);
  });

  it("takes nothing for missing in a large Data Lake folder that is listed after its neighbour", async () => {
    const late = numbered(25_000).map((name) => `data-old/${name}`);
    const all = ["data/a", ...late];

    expect(await compare(all, all)).toMatchObject({ changed: [], missing: [] });
  });

  it("reports nothing as missing when the listing breaks off", async () => {
    const all = numbered(30);

    expect(await compare(all.slice(1), all, { pageSize: 10, failAt: 1 })).toMatchObject({ failed: true, missing: [] });
  });
});
