import { describe, expect, it } from "vitest";
import { wholeMatcher } from "../../src/model/patterns.ts";

describe("a pattern for a whole key", () => {
  it.each([
    ["a|ab", "ab", true],
    ["b", "ab", false],
    ["(?i)IN/.*\\.CSV", "in/größe.csv", true],
    ["\\Qa+b\\E\\-\\p{L}", "a+b-é", true],
    ["(?i)(?!TMP).*\\.csv", "a.CSV", true],
    ["(?i)(?!TMP).*\\.csv", "tmp.csv", false],
  ])("%s on %s gives %s, as in Java", (pattern, key, matches) => {
    expect(wholeMatcher(pattern)(key)).toBe(matches);
  });

  it("gives its answer for a key that would make it backtrack without end", () => {
    expect(wholeMatcher("(\\w+/?)+\\.csv")(`${"a".repeat(1000)}.txt`)).toBe(false);
  });
});
