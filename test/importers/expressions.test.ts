import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compileTemplate } from "../../src/expression/index.ts";
import { translateParameter } from "../../src/importers/adf/parameters.ts";
import { single } from "../../src/importers/adf/terms.ts";
import { literal } from "../../src/importers/literal.ts";

const names: Record<string, unknown> = {
  at: "2030-03-04T17:06:07Z",
  file: "Sales_2030.v1.CSV",
  data: { n: 5, "a-b": [1, 2] },
};
const scope = { get: (name: string) => names[name] };
const variables = {
  "trigger().outputs.windowstarttime": single("at"),
  "triggerbody().filename": single("file"),
  "triggerbody().event.data": single("data"),
};
const evaluate = (value: any) => compileTemplate(translateParameter(value, variables) as string).evaluate(scope);

const AT = "trigger().outputs.windowStartTime";
const FILE = "triggerBody().fileName";
const DATA = "triggerBody().event.data";
const pieces = [
  "{",
  "}",
  "{{",
  "}}",
  "{%",
  "%}",
  "{#",
  "#}",
  "endraw",
  "raw",
  "-",
  " ",
  "\n",
  "\\",
  "'",
  '"',
  "#{",
  "+",
  "é",
];
const awkwardText = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(""));

describe("Data Factory's expressions", () => {
  it.each([
    ["@triggeroutputs().windowstarttime\n", "2030-03-04T17:06:07Z"],
    ["@trigger().outputs.body.fileName", "Sales_2030.v1.CSV"],
    [{ type: "Expression", value: `@${DATA}.n` }, 5],
    [`@{${DATA}.n}`, "5"],
    [`@${DATA}['a-b'][1]`, 2],
    [`@coalesce(${DATA}?.absent, 'none')`, "none"],
    ["@@x", "@x"],
    ["a @@{b} me@example.com", "a @{b} me@example.com"],
    [`in_@{formatDateTime(${AT}, 'yyyy/MM/dd')}_@{${DATA}.n}`, "in_2030/03/04_5"],
    [`@formatDateTime(${AT})`, "2030-03-04T17:06:07.0000000Z"],
    [`@formatDateTime(${AT}, 'yyyy-MM-ddTHH:mm:ss.fffZ')`, "2030-03-04T17:06:07.000Z"],
    [`@formatDateTime(${AT}, 'dddd d MMM yy, hh tt \\h "[y]"')`, "Monday 4 Mar 30, 05 PM h [y]"],
    [`@addDays(${AT}, -4, 'yyyyMMdd')`, "20300228"],
    [`@formatDateTime(addHours(${AT}, 7), 's')`, "2030-03-05T00:06:07"],
    [`@formatDateTime(convertFromUtc(${AT}, 'Tokyo Standard Time'), 'dd HH')`, "05 02"],
    [`@concat('it''s ', toLower(${FILE}), '\\', 1)`, "it's sales_2030.v1.csv\\1"],
    [`@substring(${FILE}, 6, 4)`, "2030"],
    [`@substring(${FILE}, 0, indexOf(${FILE}, '.V'))`, "Sales_2030"],
    [`@last(split(${FILE}, '.'))`, "CSV"],
    ["@split('a|b|', '|')", ["a", "b", ""]],
    [`@replace(${FILE}, '.', '$1')`, "Sales_2030$1v1$1CSV"],
    [`@if(and(endsWith(${FILE}, '.csv'), not(equals(1, 2))), add(int('1'), 2), 0)`, 3],
  ])("%j gives %j", async (expression, value) => {
    expect(await evaluate(expression)).toEqual(value);
  });

  it.each([
    ["@triggerBody().filePath", "triggerBody().filePath is not a variable"],
    ["@pipeline().RunId", "pipeline().RunId is not a variable"],
    ["@secret('X')", "secret() has no counterpart"],
    ["@concat('a'", 'needs "," or ")"'],
    [`@formatDateTime(${AT}, 'D')`, "has no counterpart"],
    [`@${"not(".repeat(5000)}`, "nests too deep"],
  ])("are refused with a cause (%#)", (expression, cause) => {
    expect(() => evaluate(expression)).toThrow(cause);
  });
});

describe("imported text stays text", () => {
  it("alone, and in a shell", async () => {
    await fc.assert(
      fc.property(awkwardText, async (text) => {
        expect(await compileTemplate(literal(text)).render(scope)).toBe(text);
        expect((await compileTemplate(literal(text), { place: "shell" }).renderShell(scope)).source).toBe(text);
      }),
      { numRuns: 500 },
    );
  });

  it("beside an expression, and inside one", async () => {
    await fc.assert(
      fc.property(awkwardText, awkwardText, async (outside, inside) => {
        const parameter = `${outside}@{concat('${inside.replaceAll("'", "''")}')}${outside}`;
        expect(await evaluate(parameter)).toBe(outside + inside + outside);
      }),
      { numRuns: 500 },
    );
  });
});
