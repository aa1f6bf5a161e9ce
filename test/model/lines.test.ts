import { Readable } from "node:stream";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { linesIn } from "../../src/model/lines.ts";

async function read(chunks: Iterable<string>, longest = 1000) {
  const lines = [];
  for await (const line of linesIn(Readable.from(chunks), longest)) lines.push(line);
  return lines;
}

describe("the lines of a file", () => {
  it("are the same wherever its chunks end, whatever ends a line", async () => {
    const chunk = fc.string({ unit: fc.constantFrom("a", "\r", "\n", "\u2028"), maxLength: 4 });
    const property = fc.property(fc.array(chunk), async (chunks) => {
      const lines = chunks.join("").match(/[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+/g) ?? [];
      expect(await read(chunks)).toEqual(lines.map((line) => line.replace(/[\r\n]/g, "")));
    });
    await fc.assert(property, { seed: 1, numRuns: 300 });
  });

  it("end in a refusal at a line that never ends", async () => {
    function* endless() {
      yield "first\n";
      for (;;) yield "more";
    }
    await expect(read(endless())).rejects.toThrow(/Line 2 of the file is over the limit of 1000 bytes/);
  });
});
