import * as fc from "fast-check";
import { expect, it } from "vitest";
import { azureBucket, lacksMinio, s3Bucket } from "./support/buckets.ts";
import { azureStore, listed, s3Store } from "./support/open.ts";

const awkward = fc.constantFrom(" ", "+", "%", "%2F", "&", "#", "?", "=", "'", '"', "<", "é", "😀", "\t", "1", "*");
const names = fc.uniqueArray(fc.string({ unit: awkward, minLength: 1, maxLength: 3 }), {
  minLength: 25,
  maxLength: 25,
});

for (const { name, skip, create, open } of [
  { name: "S3", skip: lacksMinio, create: s3Bucket, open: s3Store },
  { name: "Azure", skip: false, create: azureBucket, open: azureStore },
]) {
  it.skipIf(skip)(`lists, looks at and copies any key under its own name, on ${name}`, async () => {
    const bucket = await create();
    const store = await open(bucket.connection(), bucket.name);
    const [keys] = await fc.sample(names, { numRuns: 1, seed: 7 });
    for (const key of keys) await bucket.put(key, key);

    const objects = await listed(store);
    expect(objects.map(({ key }) => key).sort()).toEqual(keys.toSorted());
    for (const object of objects) await store.copy({ bucket: bucket.name, object }, `copies/${object.key}`);
    for (const key of keys) {
      const { body } = await store.read(`copies/${key}`);
      expect(String(Buffer.concat(await body.toArray()))).toBe(key);
    }
  });
}
