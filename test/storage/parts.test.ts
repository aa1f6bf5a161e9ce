import { randomBytes } from "node:crypto";
import { setImmediate as tick } from "node:timers/promises";
import * as fc from "fast-check";
import { expect, it } from "vitest";
import { wholeOrParts } from "../../src/connectors/object-store/parts.ts";

const PART = 8 * 1024 * 1024;
const bytes = randomBytes(6 * PART + 1);

it("cuts an upload into equal parts that together are its bytes, however it arrives", async () => {
  const sizes = fc.constantFrom(0, 1, PART - 1, PART, PART + 1, bytes.length);
  const property = fc.property(sizes, fc.integer({ min: 50_000, max: 3 * PART }), async (size, chunkSize) => {
    const content = bytes.subarray(0, size);
    async function* chunks() {
      for (let start = 0; start < size; start += chunkSize) yield content.subarray(start, start + chunkSize);
    }
    const body = await wholeOrParts(chunks());
    const parts = Buffer.isBuffer(body) ? [body] : await body((part) => tick().then(() => Buffer.from(part)));

    expect(Buffer.concat(parts).equals(content)).toBe(true);
    expect(parts.slice(0, -1).filter(({ length }) => length !== PART)).toHaveLength(0);
  });
  await fc.assert(property, { numRuns: 20 });
});
