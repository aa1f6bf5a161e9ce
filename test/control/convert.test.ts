import { describe, expect, it } from "vitest";
import { convert } from "../../src/tasks/core/convert.ts";

describe("a value that is given a type", () => {
  it.each([
    [" 12 ", "INT", 12],
    ["[1]", "array", [1]],
    ["TRUE", "BOOLEAN", true],
    [12, "STRING", "12"],
  ])("turns from %j, as %s, into %j", (value, type, converted) => {
    expect(convert(value, type)).toEqual(converted);
  });

  it.each([
    ["1.5", "INT"],
    ['{"a":1}', "ARRAY"],
  ])("is refused when %s is no %s", (value, type) => {
    expect(() => convert(value, type)).toThrow(`is not of type ${type}`);
  });

  it("is not quoted in part when it is long, since masking would miss half of a secret", () => {
    expect(() => convert("k".repeat(300), "INT")).toThrow("The value, a text of 300 characters, is not");
  });
});
