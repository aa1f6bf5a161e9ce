import { describe, expect, it } from "vitest";
import { z } from "zod";
import { WholeDecimal } from "../../src/model/value.ts";
import {
  childTask,
  deferred,
  duration,
  fixed,
  placed,
  shellText,
  typedValue,
  verbatim,
} from "../../src/plugin/fields.ts";
import { loadValid, probeFlow, problemsOf, scopeOf, withProbe } from "./support.ts";

const configOf = (shape, keys) => loadValid(probeFlow(keys), withProbe(shape)).tasks[0].config;
const render = (shape, keys, names = {}) => configOf(shape, keys).render(scopeOf(names));
const faults = (shape, keys) => problemsOf(probeFlow(keys), withProbe(shape));

describe("a config without templates", () => {
  it("is parsed once, and every render gives that same object", () => {
    const config = configOf({ wait: duration(), size: z.int().default(3) }, "wait: PT2S");
    expect(config.render(scopeOf())).toEqual({ wait: 2000, size: 3 });
    expect(config.render(scopeOf())).toBe(config.render(scopeOf()));
  });

  it.each([
    ["3.10", "3.10"],
    ["007", "007"],
    ["12345678901234567890", "12345678901234567890"],
    ["True", "True"],
    ["2031-03-09", "2031-03-09"],
  ])("gives %s to a text key exactly as it is written", (written, text) => {
    expect(render({ value: z.string() }, `value: ${written}`)).toEqual({ value: text });
  });

  it("reads numbers, booleans and choices from quoted text, in any letter case", () => {
    const shape = { size: z.int(), on: z.boolean(), level: z.enum(["INFO", "WARN"]), ratio: z.number() };
    expect(render(shape, 'size: "12"\non: "TRUE"\nlevel: warn\nratio: 5.0')).toEqual({
      size: 12,
      on: true,
      level: "WARN",
      ratio: 5,
    });
  });

  it("keeps long integers and whole decimals in a free value", () => {
    const { value } = render({ value: typedValue() }, "value: [9007199254740993, 5.0, 5, null]");
    expect(value).toStrictEqual([9007199254740993n, new WholeDecimal(5), 5, null]);
  });

  it("takes a key with no value as left out", () => {
    expect(render({ size: z.int().default(3) }, "size:")).toEqual({ size: 3 });
  });

  it("leaves the braces of a verbatim key alone", () => {
    expect(render({ pattern: verbatim(z.string()) }, 'pattern: "{{ a }}"')).toEqual({ pattern: "{{ a }}" });
  });
});

describe("a templated key", () => {
  it("is turned from text into its schema's type", () => {
    const shape = { size: z.int(), on: z.boolean(), level: z.enum(["INFO"]), wait: duration() };
    const keys = 'size: "{{ n }}"\non: "{{ n > 1 }}"\nlevel: "{{ level }}"\nwait: "PT{{ n }}S"';
    expect(render(shape, keys, { n: 2, level: "info" })).toEqual({ size: 2, on: true, level: "INFO", wait: 2000 });
  });

  it.each([[[1, "a"]], ['[1, "a"]']])("gives a whole list from %j", (items) => {
    expect(render({ items: z.array(z.string()) }, 'items: "{{ items }}"', { items })).toEqual({ items: ["1", "a"] });
  });

  it("keeps a value inside its slot of JSON text", () => {
    const names = { a: '", "injected' };
    expect(render({ items: z.array(z.string()) }, `items: '["{{ a }}"]'`, names)).toEqual({ items: [names.a] });
    expect(render({ items: z.array(z.string()) }, "items: '[{{ a }}, 2]'", names)).toEqual({ items: [names.a, "2"] });
  });

  it("stays text where text or a list would do", () => {
    const shape = { message: z.union([z.string(), z.array(z.string())]) };
    expect(render(shape, 'message: "{{ items }}"', { items: [1, 2] })).toEqual({ message: "[1,2]" });
    expect(render(shape, 'message: ["{{ 1 + 1 }}", 3]')).toEqual({ message: ["2", "3"] });
  });

  it("keeps the type of a lone expression only in a typed value", () => {
    const keys = 'typed: { n: "{{ n }}" }\nfree: { n: "{{ n }}" }';
    expect(render({ typed: typedValue(), free: z.unknown() }, keys, { n: 1 })).toEqual({
      typed: { n: 1 },
      free: { n: "1" },
    });
  });

  it("renders the keys of a map too", () => {
    const shape = { env: z.record(z.string(), z.string()) };
    expect(render(shape, 'env: { "{{ name }}": 1, other: true }', { name: "A" })).toEqual({
      env: { A: "1", other: "true" },
    });
  });

  it("gives a promise only when a template has to wait", async () => {
    const config = configOf(
      { a: z.string(), b: z.array(z.int()), c: z.string() },
      `a: "{{ 1 }}"\nb: ["{{ kv('k') }}", "{{ n }}"]\nc: "{{ n }}"`,
    );
    const rendering = config.render(scopeOf({ n: 2 }, { kv: async () => 7 }));
    expect(rendering).toBeInstanceOf(Promise);
    expect(await rendering).toEqual({ a: "1", b: [7, 2], c: "2" });
    expect(config.repeatable).toBe(false);
    expect(configOf({ a: z.string() }, 'a: "{{ n }}"').repeatable).toBe(true);
  });

  it("may be a default", () => {
    expect(render({ date: z.string().default("{{ day }}") }, "", { day: "today" })).toEqual({ date: "today" });
  });

  it("is named in the error when it fails or gives the wrong type", () => {
    const shape = { options: z.strictObject({ size: z.int() }) };
    const keys = 'options: { size: "{{ n }}" }';
    expect(() => render(shape, keys)).toThrow(/"options.size" of task "probe" cannot be rendered/);
    expect(() => render(shape, keys, { n: "many" })).toThrow(
      /"options.size" of task "probe" must be a number, but is "many"/,
    );
  });

  it("does not hide the faults of its constant siblings until the flow runs", () => {
    const shape = { options: z.strictObject({ name: z.string(), size: z.int().min(1), wait: duration() }) };
    expect(faults(shape, 'options:\n  name: "{{ n }}"\n  size: 0')).toEqual([
      expect.stringMatching(/^7:7 flow.missing-key "options" of task "probe" needs a value for "wait"/),
      expect.stringMatching(/^8:13 flow.bad-value .* Make it at least 1/),
    ]);
  });

  it("is refused where the value must be known at load", () => {
    const shape = { size: fixed(z.int()), children: z.array(childTask()) };
    expect(faults(shape, 'size: "{{ n }}"\nchildren: "{{ tasks }}"')).toEqual([
      expect.stringContaining("flow.template-not-allowed"),
      expect.stringContaining("flow.template-not-allowed"),
    ]);
  });

  it("is held to the refinements of the whole config", () => {
    const schema = z
      .strictObject({ low: z.int(), high: z.int() })
      .refine(({ low, high }) => low < high, "low must be below high.");
    expect(faults(schema, "low: 2\nhigh: 1")).toEqual([expect.stringContaining("low must be below high")]);
    expect(() => render(schema, 'low: "{{ n }}"\nhigh: 1', { n: 2 })).toThrow("low must be below high");
  });
});

describe("places", () => {
  it("writes a map given for JSON text as JSON, with exact numbers and escaped values", () => {
    const keys = 'body: { id: 9007199254740993, price: 5.0, none: null, name: "{{ name }}" }';
    const { body } = render({ body: placed("json", z.string()).optional() }, keys, { name: 'a"b' });
    expect(body).toBe('{"id":9007199254740993,"price":5.0,"none":null,"name":"a\\"b"}');
  });

  it("lets a rule pick the place from the task and the entry's key", () => {
    const rule = (given, key) => (key === given.special ? "json" : "text");
    const shape = { special: z.string(), files: placed(rule, z.record(z.string(), z.string())) };
    const keys = `special: a\nfiles: { a: '["{{ v }}"]', b: '["{{ v }}"]' }`;
    expect(render(shape, keys, { v: '"' }).files).toEqual({ a: '["\\""]', b: '["""]' });
  });

  it("refuses a line break in a header, also when one template gives the whole map", () => {
    const shape = { headers: placed("header", z.record(z.string(), z.string()), "header") };
    expect(render(shape, 'headers: "{{ all }}"', { all: { a: "b" } })).toEqual({ headers: { a: "b" } });
    expect(() => render(shape, 'headers: "{{ all }}"', { all: { a: "b\r\nc: d" } })).toThrow(/line break/);
    expect(() => render(shape, 'headers: "{{ all }}"', { all: { "a\nb": "c" } })).toThrow(/line break/);
  });

  it("joins a list of commands into one script whose values travel apart", () => {
    const { script } = render({ script: shellText() }, 'script:\n  - "true"\n  - echo {{ v }}', { v: "; rm x" });
    expect(script.source).toMatch(/^true\necho /);
    expect(script.source).not.toContain("rm x");
    expect(Object.values(script.variables)).toEqual(["; rm x"]);
  });

  it("explains a command that YAML read as a map", () => {
    expect(faults({ script: shellText() }, "script:\n  - echo total: 5")).toEqual([
      expect.stringMatching(/^7:9 .*Put the whole command in quotes/),
    ]);
  });
});

describe("a deferred key", () => {
  it("is rendered when its owner asks, with extra names", () => {
    const { test } = render({ test: deferred(z.boolean()) }, 'test: "{{ response > limit }}"', { limit: 3 });
    expect([test({ response: 1 }), test({ response: 5 })]).toEqual([false, true]);
  });

  it("has its inner default, and is absent when it is optional", () => {
    const shape = {
      a: deferred(z.int().default(1)),
      b: deferred(z.string().default("{{ x }}")),
      c: deferred(z.int()).optional(),
    };
    const { a, b, c } = render(shape, "");
    expect([a(), b({ x: "y" }), c]).toEqual([1, "y", undefined]);
  });
});

describe("a union on type", () => {
  const runner = z.discriminatedUnion("type", [
    z.strictObject({ type: z.literal("core.runner.Process") }),
    z.strictObject({ type: z.literal("test.runner.Box"), image: z.string(), cores: z.int().default(1) }),
  ]);

  it("takes the type with Kestra's prefix", () => {
    const keys = 'runner: { type: io.kestra.plugin.test.runner.Box, image: "{{ image }}" }';
    expect(render({ runner }, keys, { image: "a" }).runner).toEqual({ type: "test.runner.Box", image: "a", cores: 1 });
  });

  it("gets the pluginDefaults of that type", () => {
    const body = `${probeFlow("runner: { type: test.runner.Box }")}\npluginDefaults: [{ type: test.runner, values: { image: a } }]`;
    expect(loadValid(body, withProbe({ runner })).tasks[0].config.render(scopeOf()).runner.image).toBe("a");
  });

  it("names an enterprise runner as such", () => {
    expect(faults({ runner }, "runner: { type: io.kestra.plugin.ee.kubernetes.runner.Kubernetes }")).toEqual([
      expect.stringMatching(/flow.unknown-type .*ee.kubernetes.runner.Kubernetes.*enterprise edition/),
    ]);
  });
});
