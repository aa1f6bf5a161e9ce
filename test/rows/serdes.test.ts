import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { jsonValues } from "../../src/tasks/serdes/json-values.ts";
import { serviceWith, storedFile } from "../support/one-task.ts";

type Step = [type: string, keys?: object];

/** Passes a file through the steps, and gives the last file's text or the error. */
async function convert(content: string | Buffer, ...steps: Step[]) {
  const tasks = steps.map(([type, keys], index) => ({
    id: `step${index}`,
    type: `serdes.${type}`,
    from: index === 0 ? "{{ trigger.uri }}" : `{{ outputs.step${index - 1}.uri }}`,
    ...keys,
  }));
  const triggers = [{ id: "hook", type: "core.trigger.Webhook", key: "key", fetchType: "STORE" }];
  const { service, run } = await serviceWith(tasks, { flow: { triggers } });
  const last = (await run(content)).taskRuns.at(-1);
  return last.outputs?.uri ? String(await storedFile(service, last.outputs.uri)) : last.attempts[0].error;
}

const csvAsJson = (content: string | Buffer, keys?: object) =>
  convert(content, ["csv.CsvToIon", keys], ["json.IonToJson", { newLine: false }]);

describe("CsvToIon", () => {
  const rows = '[{"id":"007","name":"Zoë, \\"Z\\""},{"id":"1.10","name":""}]';
  const clean = 'id,name\n007,"Zoë, ""Z"""\n1.10,\n';

  it.each([
    ["a clean file", clean, {}],
    ["a byte order mark, CRLF and blank rows", '\ufeffid,name\r\n\r\n007,"Zoë, ""Z"""\r\n,\r\n1.10,', {}],
    ["semicolons and a spare column", 'id; name;\n007;"Zoë, ""Z""";\n1.10;;\n', {}],
    ["Excel's separator line", 'sep=|\r\nid|name\r\n007|"Zoë, ""Z"""\r\n1.10|\r\n', {}],
    ["a space after each comma", 'id, name\n007, "Zoë, ""Z"""\n1.10, \n', {}],
    ["bars", 'id|name\n007|"Zoë, ""Z"""\n1.10|\n', {}],
    ["a title", `Orders of March\n${clean}`, { skipRows: 1 }],
    ["windows-1252", Buffer.from(clean, "latin1"), { charset: "windows-1252" }],
  ])("reads %s, and keeps every value as it is written", async (_kind, content, keys) => {
    expect(await csvAsJson(content, keys)).toBe(rows);
  });

  it.each([
    [`Orders of March\n${clean}`, 'set "skipRows"'],
    ["Orders of March\nid;name\n1;Al\n", 'set "skipRows"'],
    ["Orders, March\nid\tname\n1\tAl\n", 'set "skipRows"'],
    [Buffer.from(clean, "latin1"), 'Set "charset"'],
    ["a,a\n1,2\n", 'two columns named "a"'],
    ['a,b\n1,"2\n3,4\n', "Quote Not Closed"],
  ])("names the cause when it cannot read %j", async (content, cause) => {
    expect(await csvAsJson(content)).toContain(cause);
  });
});

describe("IonToCsv", () => {
  it("refuses a row file that is not UTF-8, rather than lose its letters", async () => {
    expect(await convert(Buffer.from('{name:"Zoë"}\n', "latin1"), ["csv.IonToCsv"])).toContain("Save it as UTF-8");
  });

  it("names a bad line that lies well before the file's end", async () => {
    expect(await convert(`{a:1}\n{a:\n${"{a:1}\n".repeat(100_000)}`, ["csv.IonToCsv"])).toContain("Line 2 of the file");
  });

  it("has a column for every field, and keeps formulas as text and numbers as numbers", async () => {
    const ion =
      '{a:"=1+1",b:-5}\n{a:"-1.5",b:9007199254740993}\n{a:"+49 30 123",c:{d:[1]},"@e":2030-01-02T03:04:05Z}\n';
    expect(await convert(ion, ["csv.IonToCsv"])).toBe(
      `a,b,c,'@e\n'=1+1,-5,,\n-1.5,9007199254740993,,\n'+49 30 123,,"{""d"":[1]}",2030-01-02T03:04:05Z\n`,
    );
  });
});

describe("JsonToIon", () => {
  it.each([
    '{"a":9007199254740993}\n{"a":5.0}\n',
    '\ufeff[\r\n  {\r\n "a": 9007199254740993\r\n },\r\n  {"a":5.0}\r\n]\r\n',
  ])("reads %j with its numbers exact", async (content) => {
    expect(await convert(content, ["json.JsonToIon"], ["json.IonToJson"])).toBe('{"a":9007199254740993}\n{"a":5.0}\n');
  });

  it.each([
    ['{"a":1}\n\n{"a":}\n', "line 3"],
    ['[{"a":1},', "ends before its array"],
    ["[1]\n[2]\n", '"newLine"'],
  ])("says where %j goes wrong", async (content, cause) => {
    expect(await convert(content, ["json.JsonToIon"])).toContain(cause);
  });

  it("finds the same values wherever the text is cut into chunks", async () => {
    await fc.assert(
      fc.property(
        fc.array(fc.jsonValue({ maxDepth: 3 })),
        fc.boolean(),
        fc.integer({ min: 1, max: 9 }),
        async (values, opensArray, size) => {
          const text = opensArray
            ? JSON.stringify(values, null, 1)
            : values.map((value) => JSON.stringify(value)).join("\n");
          async function* chunks() {
            for (let at = 0; at < text.length; at += size) yield text.slice(at, at + size);
          }
          const found = [];
          for await (const value of jsonValues(chunks(), { opensArray, maxJsonDepth: 20, maxValueSize: 1e6 }))
            found.push(value);
          const asDoubles = (_key: string, value: unknown) => (typeof value === "bigint" ? Number(value) : value);
          expect(JSON.stringify(found, asDoubles)).toBe(JSON.stringify(values));
        },
      ),
    );
  });
});
