import { describe, expect, it } from "vitest";
import { wholeMatcher } from "../../src/model/patterns.ts";

describe("a pattern for a whole key", () => {
  it.each([
    ["a|ab", "ab", true],
    ["b", "ab", false],
    ["(?i)IN/.*\\.CSV", "in/größe.csv", true],
    ["\\Qa+b\\E\\-\\p{L}", "a+b-é", true],
    ["\\Q(?=\\E\\\\kits\\z", "(?=\\kits", true],
    ["(?i)(?!TMP).*\\.csv", "a.CSV", true],
    ["(?i)(?!TMP).*\\.csv", "tmp.csv", false],
  ])("%s on %s gives %s, as in Java", (pattern, key, matches) => {
    expect(wholeMatcher(pattern)(key)).toBe(matches);
  });

  it("gives its answer for a key that would make it backtrack without end", () => {
    expect(wholeMatcher("(\\w+/?)+\\.csv")(`${"a".repeat(1000)}.txt`)).toBe(false);
  });

  it("gives up on such a key if it has a look-ahead, names both, and still serves other keys", () => {
    const matches = wholeMatcher("(?!tmp)(\\w+/?)+\\.csv");
    expect(() => matches(`${"a".repeat(100)}.txt`)).toThrow(/\(\?!tmp\).* did not finish within 1 s on "a+\.txt"/);
    expect(matches("in/a.csv")).toBe(true);
  });
});
