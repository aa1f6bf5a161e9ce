import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { fileUri } from "../../src/model/file-uri.ts";
import { newId } from "../../src/model/ids.ts";
import { TriplineError } from "../../src/model/problem.ts";
import { WholeDecimal } from "../../src/model/value.ts";
import { inputForm } from "../../src/plugin/fields.ts";
import { LOG_TASK, loadValid, probeFlow, problemsOf, scopeOf, withProbe } from "./support.ts";

const flowWith = (inputs) => loadValid(`inputs: ${inputs}\n${LOG_TASK}`);
const resolve = (inputs, given, names = {}) => flowWith(inputs).resolveInputs(given, scopeOf(names));
const parse = (declaration, value) => resolve(`[{ id: x, type: ${declaration} }]`, { x: value }).x;
const FILE = fileUri("test/sample", { kind: "executions", id: newId(0), path: "a.csv" });

describe("an input", () => {
  it.each([
    ["STRING", 5, "5"],
    ["STRING", "", ""],
    ["STRING", { a: [1] }, '{"a":[1]}'],
    ["INT", " 42 ", 42],
    ["INT, min: 1, max: 3", 3, 3],
    ["FLOAT", "1.5", 1.5],
    ["FLOAT", 5, new WholeDecimal(5)],
    ["BOOL", "TRUE", true],
    ["BOOLEAN", false, false],
    ["SELECT, values: [1, 2]", 2, "2"],
    ["ENUM, values: [a], allowCustomValue: true", "b", "b"],
    ["SELECT, expression: \"{{ ['a', 'b'] }}\"", "b", "b"],
    ["MULTISELECT, options: [1, 2], itemType: INT", '["2"]', [2]],
    ["ARRAY, itemType: BOOLEAN", ["true", false], [true, false]],
    ["DATETIME", "2031-03-09 18:04:05.123456+01:00", "2031-03-09T17:04:05.123456Z"],
    ["DATETIME", "2031-03-09T17:04Z", "2031-03-09T17:04:00Z"],
    ["DATE", "9 March 2031", "2031-03-09"],
    ["DATE", "25/03/2031", "2031-03-25"],
    ["DATE", "2031-03-09T00:30:00+02:00", "2031-03-09"],
    ["TIME", "5:04 pm", "17:04:00"],
    ["DURATION, max: PT1H", "pt5m", "PT5M"],
    ["JSON", '{"id": 9007199254740993}', { id: 9007199254740993n }],
    ["JSON", { a: 1 }, { a: 1 }],
    ["YAML", "on: [1, yes]", { on: [1, "yes"] }],
    ["URI", "http://localhost:8080/a", "http://localhost:8080/a"],
    ["FILE", FILE, FILE],
    ["EMAIL", "name@example.com ", "name@example.com"],
  ])("of type %s takes %j", (declaration, given, expected) => {
    expect(parse(declaration, given)).toEqual(expected);
    expect(parse(declaration, expected)).toEqual(expected);
  });

  it.each([
    ["JSON", `${"[".repeat(300)}${"]".repeat(300)}`, /levels deep/],
    ["INT", "1.5", /not a whole number/],
    ["INT", "1,000", /not a whole number/],
    ["INT", 2 ** 31, /32 bits/],
    ["INT", "", /required/],
    ["INT, min: 1", 0, /lower bound, 1/],
    ["FLOAT", "1,5", /with a point/],
    ["BOOL", "yes", /neither true nor false/],
    ["SELECT, values: [small, large]", "Large", /Did you mean "large"/],
    ["MULTISELECT, values: [a]", ["a", "z"], /"z" is not one of/],
    ["ARRAY, itemType: INT", "1, 2", /not a list/],
    ["DATETIME", "2031-03-09 17:04", /Write 2031-03-09T17:04:00Z/],
    ["DATE", "03/09/2031", /ambiguous/],
    ["DATE", "2031-02-30", /exists/],
    ["DATE, before: 2031-01-01", "2031-01-02", /upper bound/],
    ["TIME", "25:00", /not a time of day/],
    ["DURATION", "5 minutes", /not a duration/],
    ["JSON", "{a: 1}", /not valid JSON/],
    ["YAML", "a: [", /not valid YAML/],
    ["URI", "example.com", /not a URI/],
    ["FILE", "/etc/passwd", /not a stored file/],
    ["EMAIL", "nobody", /not an email/],
  ])("of type %s refuses %j", (declaration, given, why) => {
    expect(() => parse(declaration, given)).toThrow(why);
  });

  it("with a validator must match it whole, as Java reads it and without backtracking", async () => {
    const checked = async (validator, x) =>
      (await resolve(`[{ id: x, type: STRING, validator: '${validator}' }]`, { x })).x;
    expect(await checked("(?i)\\p{L}{2}|x", "Éa")).toBe("Éa");
    await expect(checked("[a-z]{2}|x", "abx")).rejects.toThrow(/does not match/);
    await expect(checked("(a+)+", `${"a".repeat(100)}!`)).rejects.toThrow(/does not match/);
  });

  it("of any type answers any value with a result or an error that names it", async () => {
    const types = [
      "STRING",
      "INT",
      "FLOAT",
      "BOOL",
      "MULTISELECT",
      "ARRAY",
      "DATETIME",
      "DATE",
      "TIME",
      "DURATION",
      "JSON",
      "YAML",
      "URI",
    ];
    const flows = types.map((type) => flowWith(`[{ id: x, type: ${type} }]`));
    const answers = (flow, x) => {
      try {
        return "x" in flow.resolveInputs({ x }, scopeOf());
      } catch (error) {
        return error.message.startsWith('Input "x": ');
      }
    };
    await fc.assert(fc.property(fc.constantFrom(...flows), fc.oneof(fc.string(), fc.jsonValue()), answers), {
      seed: 1,
      numRuns: 1500,
    });
  });
});

describe("a flow's inputs", () => {
  it("are undefined when it declares none", () => {
    expect(loadValid(LOG_TASK).resolveInputs({ a: 1 }, scopeOf())).toBeUndefined();
  });

  it("fall back on rendered defaults, which see the inputs before them", () => {
    const inputs = `
  - { id: version, type: STRING, defaults: 3.10 }
  - { id: name, type: STRING, defaults: "{{ flow.id }}-{{ inputs.version }}" }
  - { id: data, type: JSON, defaults: '{"q": "{{ quote }}"}' }
  - { id: note, type: STRING, required: false, prefill: hint }`;
    expect(resolve(inputs, undefined, { flow: { id: "f" }, quote: '"' })).toEqual({
      version: "3.10",
      name: "f-3.10",
      data: { q: '"' },
      note: null,
    });
  });

  it("never render what they are given", () => {
    expect(parse("STRING", "{{ secret('a') }}")).toBe("{{ secret('a') }}");
  });

  it("nest under a dotted id, given flat or nested", () => {
    const inputs = "[{ name: db.host, type: STRING }, { id: db.port, type: INT }]";
    expect(resolve(inputs, { "db.host": "a", db: { port: "1" } })).toEqual({ db: { host: "a", port: 1 } });
  });

  it("are off, and not required, unless what they depend on holds", () => {
    const inputs = `
  - { id: size, type: INT, dependsOn: { inputs: [disk] } }
  - { id: disk, type: STRING, dependsOn: { inputs: [cloud], condition: "{{ inputs.cloud }}" } }
  - { id: cloud, type: BOOL }`;
    expect(resolve(inputs, { cloud: false, disk: "ssd" })).toEqual({ cloud: false, disk: null, size: null });
    expect(() => resolve(inputs, { cloud: true, disk: "ssd" })).toThrow('Input "size": It is required');
  });

  it("are all named in one error", () => {
    expect(() => resolve("[{ id: a, type: INT }, { id: b, type: BOOL }]", { a: "x" })).toThrow(/Input "a".*Input "b"/);
  });

  it("are described for a form as they were declared", () => {
    const { inputs } = flowWith(
      "[{ name: size, type: ENUM, values: [s, m], defaults: \"{{ 's' }}\", displayName: Size }]",
    );
    expect(inputs).toMatchObject([
      { id: "size", type: "SELECT", values: ["s", "m"], defaults: "{{ 's' }}", displayName: "Size", required: true },
    ]);
  });

  it.each([
    ["[{ id: a, type: INT }, { id: a, type: INT }]", /used twice/],
    ["[{ id: a, type: INT }, { id: a.b, type: INT }]", /a part of "a"/],
    ["[{ id: a, type: INT, dependsOn: { inputs: [b] } }]", /No input has the id "b"/],
    ["[{ id: a, type: INT, dependsOn: { inputs: [a] } }]", /Break the circle/],
    ["[{ id: a, type: STRNG }]", /Did you mean "STRING"/],
    ["[{ id: a, type: STRING, validator: '(' }]", /regular expression/],
  ])("are refused at load when declared as %s", (inputs, why) => {
    expect(problemsOf(`inputs: ${inputs}\n${LOG_TASK}`)).toEqual([expect.stringMatching(why)]);
  });

  it("can also be asked for by a task", () => {
    const flow = loadValid(
      probeFlow('ask: [{ id: ok, type: BOOL, defaults: "{{ inputs.n > 1 }}" }]'),
      withProbe({ ask: inputForm() }),
    );
    const { ask } = flow.tasks[0].config.render(scopeOf({ inputs: { n: 2 } }));
    expect([ask.declared[0].id, ask.resolve(undefined), ask.resolve({ ok: "false" })]).toEqual([
      "ok",
      { ok: true },
      { ok: false },
    ]);
  });
});

describe("a flow's outputs", () => {
  const render = (outputs, names) => loadValid(`outputs: ${outputs}\n${LOG_TASK}`).outputs.render(scopeOf(names));

  it("are parsed as inputs of their type are", async () => {
    const outputs = `
  - { id: count, type: INT, value: "{{ rows | length }}" }
  - { id: rows, type: ARRAY, value: "{{ rows }}" }
  - { id: summary, type: JSON, value: { first: "{{ rows[0] }}" } }
  - { id: report, type: FILE, value: "{{ file }}" }
  - { id: extra, type: STRING, value: "{{ missing }}", required: false }`;
    expect(await render(outputs, { rows: [1, 2], file: FILE })).toEqual({
      count: 2,
      rows: [1, 2],
      summary: { first: 1 },
      report: FILE,
      extra: null,
    });
  });

  it("are not taken as absent when the store is down", async () => {
    const { outputs } = loadValid(
      `outputs: [{ id: a, type: STRING, value: "{{ kv('a') }}", required: false }]\n${LOG_TASK}`,
    );
    const kv = () => Promise.reject(new TriplineError("store.down", { problem: "It is down.", kind: "unavailable" }));
    await expect(outputs.render(scopeOf({}, { kv }))).rejects.toMatchObject({ kind: "unavailable" });
  });

  it("name the one that cannot be rendered", () => {
    expect(() => render('[{ id: total, type: INT, value: "{{ missing }}" }]', {})).toThrow(/Output "total"/);
  });
});
