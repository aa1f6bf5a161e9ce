import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { type Schema, suggest } from "../../src/ui/pages/editor/suggestions.ts";
import { rowsOf } from "../../src/ui/pages/execution/log-rows.ts";
import { columnsFor, indexRuns, runsWithin } from "../../src/ui/pages/windows/layout.ts";
import { mayChangeANumber } from "../../src/ui/text/json.ts";
import { startServed } from "../support/http.ts";

const SEEDED = { seed: 8, numRuns: 200 };

describe("the editor's suggestions", () => {
  it("offers the keys and values that fit where the cursor is", async () => {
    await using tripline = await startServed();
    const schema: Schema = await tripline.api.ok("GET /flows/schema");
    const at = (text: string) => {
      const [before = "", after = ""] = text.split("|");
      return suggest(schema, before, after).map(({ label }) => label);
    };
    const log = "tasks:\n  - id: a\n    type: core.log.Log\n";

    expect(at("id: a\n|")).toContain("namespace");
    expect(at("id: a\n|")).not.toContain("id");
    expect(at("triggers:\n  - type: |")).toContain("core.trigger.Schedule");
    expect(at("triggers:\n  - type: |")).not.toContain("core.log.Log");
    expect(at(`${log}    |\n  - id: b`)).toEqual(expect.arrayContaining(["message", "retry"]));
    expect(at(`${log}    level: |`)).toContain("WARN");
    expect(at(`${log}    message: |`)).toEqual([]);
    expect(at("tasks:\n  - type: core.flow.If\n    then:\n      - type: |")).toContain("core.log.Log");
    expect(at("a: *nowhere\n|")).toEqual([]);
  });
});

describe("a log's rows", () => {
  it("fit the width and lose no text", async () => {
    const text = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "😀"), size: "medium" });
    const property = fc.property(text, fc.integer({ min: 2, max: 30 }), (message, columns) => {
      const rows = rowsOf([{ message } as never], columns).map((row) => row.text);
      expect(rows.join("")).toBe(message.replaceAll("\n", ""));
      expect(rows.filter((row) => [...row].length > columns || !row.isWellFormed())).toEqual([]);
    });
    await fc.assert(property, SEEDED);
  });

  it("drop colour codes and spell out other control characters", () => {
    expect(rowsOf([{ message: "\u001b[31mred\u001b[0m\u202e" } as never], 80)[0]?.text).toBe("red\\u202e");
  });
});

describe("the grid of windows", () => {
  it("draws each window of any row in its own state", async () => {
    const runs = fc.array(
      fc.record({ state: fc.constantFrom("SUCCESS", "FAILED"), count: fc.integer({ min: 1, max: 9 }) }),
    );
    const cells = (some: { state: string; count: number }[]) =>
      some.flatMap(({ state, count }) => Array(count).fill(state));
    const property = fc.property(runs, fc.nat(), fc.integer({ min: 1, max: 30 }), (given, place, columns) => {
      const indexed = indexRuns({ runs: given as never });
      const first = place % Math.max(1, indexed.total);
      expect(cells(runsWithin(indexed.runs, first, columns))).toEqual(cells(given).slice(first, first + columns));
    });
    await fc.assert(property, SEEDED);
  });

  it("gives each row a round stretch of time", () => {
    const minutes = [5, 60, 1440, 43_800];
    expect(minutes.map((step) => columnsFor(step * 60_000, 50))).toEqual([48, 24, 28, 12]);
  });
});

describe("the quick way of parsing JSON", () => {
  it("is taken only when every number would be written back as it came", async () => {
    const number = fc.stringMatching(/^-?(0|[1-9]\d{0,17})(\.0{0,7}\d{1,9})?([eE][+-]?\d{1,2})?$/);
    const property = fc.property(number, fc.constantFrom("#", "[#]", '{"a":#}', "[1, #]"), (digits, frame) => {
      if (String(Number(digits)) !== digits) expect(mayChangeANumber(frame.replace("#", digits)), digits).toBe(true);
    });
    await fc.assert(property, { ...SEEDED, numRuns: 3000 });
    expect(mayChangeANumber('{"at":"2030-01-01T08:30:00.000Z","id":"0my1e5","n":[10,-2.05,0]}')).toBe(false);
  });
});
