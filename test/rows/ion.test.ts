import { Readable } from "node:stream";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseIon, toIon } from "../../src/model/ion.ts";
import { toJson } from "../../src/model/json.ts";
import { DEFAULT_LIMITS } from "../../src/model/limits.ts";
import { printRows, readRows } from "../../src/model/rows.ts";
import { ZonedTime } from "../../src/model/value.ts";

const rowsIn = async (content: Iterable<string> | AsyncIterable<string>) => {
  const rows = [];
  for await (const row of readRows(Readable.from(content, { objectMode: false }), DEFAULT_LIMITS)) rows.push(row);
  return rows;
};

describe("Ion rows", () => {
  it("come back as they were written", async () => {
    const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("null", "$10", "a\u2028b", "__proto__", ""));
    const scalar = fc.oneof(text, fc.integer(), fc.boolean(), fc.constant(null), fc.bigInt({ min: 2n ** 60n }));
    const decimal = fc.double({ noNaN: true, noDefaultInfinity: true }).filter((value) => !Number.isInteger(value));
    const row = fc.dictionary(text, fc.oneof(scalar, decimal, fc.array(scalar)), { noNullPrototype: true });
    await fc.assert(
      fc.property(fc.array(row, { maxLength: 5 }), async (rows) => {
        expect(toJson(await rowsIn(printRows(rows)))).toBe(toJson(rows));
      }),
    );
  });

  it("are written as Kestra writes them", async () => {
    const at = new ZonedTime("2030-01-02T03:04:05.678Z", "UTC");
    expect(await toIon({ id: 1, name: "Zoë", at })).toBe('{id:1,name:"Zoë",at:2030-01-02T03:04:05.678Z}');
  });

  it("keep every digit of a decimal, and read annotated dates", async () => {
    const [row] = await parseIon("{a:12.50,b:12345678901234567890.12,c:5e0,d:LocalDate::2030-01-02,e:{{aGk=}}}");
    expect(toJson(row)).toBe('{"a":12.5,"b":"12345678901234567890.12","c":5.0,"d":"2030-01-02","e":"aGk="}');
  });

  it("may have a byte order mark, CRLF and blank lines", async () => {
    expect(await rowsIn(["\ufeff{a:1}\r\n\r\n{a:2}\r\n"])).toEqual([{ a: 1 }, { a: 2 }]);
  });

  it.each(["{a:", '{a:"x', "[1,2", "id,name"])("name the line when it is %s", async (line) => {
    await expect(rowsIn([`{a:1}\n${line}\n`])).rejects.toThrow("Line 2 of the file is not an Ion value");
  });

  it("fail when the file does, rather than end early", async () => {
    async function* broken() {
      yield "{a:1}\n";
      throw new Error("The disk went away.");
    }
    await expect(rowsIn(broken())).rejects.toThrow("The disk went away.");
  });
});
