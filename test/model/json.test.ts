import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseJson, toJson } from "../../src/model/json.ts";
import { WholeDecimal, ZonedTime } from "../../src/model/value.ts";

describe("JSON", () => {
  it.each([
    '{"id":-12345678901234567890,"safe":9007199254740991,"price":5.0,"rate":0.25,"text":"5.0 \\" 12345678901234567890"}',
    '["\\\\",5.0,"\\ud800",1e+21,1e999]',
    '{"__proto__":{"admin":true,"n":1.0}}',
    '{"__proto__":1.0}',
    "9007199254740993",
  ])("comes back as it was written: %s", (text) => {
    expect(toJson(parseJson(text))).toBe(text);
  });

  it("tells long integers and whole decimals from other numbers", () => {
    expect(parseJson("[9007199254740993, 9007199254740991, 5.00, 1E2, 5]")).toStrictEqual([
      9007199254740993n,
      9007199254740991,
      new WholeDecimal(5),
      new WholeDecimal(100),
      5,
    ]);
  });

  it("keeps the last of two equal keys", () => {
    expect(parseJson('{"a": 1.0, "a": 2}')).toEqual({ a: 2 });
  });

  it("writes a zoned time as its text and leaves out what is undefined", () => {
    expect(toJson({ at: new ZonedTime("2030-01-01T00:00:00+01:00", "Europe/Oslo"), none: undefined, n: 1n })).toBe(
      '{"at":"2030-01-01T00:00:00+01:00","n":1}',
    );
  });

  it("reads back whatever it writes", async () => {
    const long = fc.bigInt({ min: 2n ** 53n, max: 2n ** 80n });
    const whole = fc.integer().map((number) => new WholeDecimal(number));
    const { value } = fc.letrec((inner) => ({
      value: fc.oneof(
        long,
        whole,
        fc.integer(),
        fc.string({ unit: "binary" }),
        fc.array(inner("value"), { maxLength: 3 }),
      ),
    }));
    await fc.assert(fc.property(value, (given) => void expect(parseJson(toJson(given))).toStrictEqual(given)));
  });

  it.each(["", "{5.0: 1}", "[01.0]", '{"a": "b', `text ${"[".repeat(300)}`])("is not read from %j", (text) => {
    expect(() => parseJson(text, 200)).toThrow(SyntaxError);
  });

  it("is refused past the depth limit, which brackets in text do not count towards", () => {
    expect(parseJson('[["[[["], {}]', 2)).toEqual([["[[["], {}]);
    expect(() => parseJson("[[{}]]", 2)).toThrow("more than 2 levels");
  });
});
