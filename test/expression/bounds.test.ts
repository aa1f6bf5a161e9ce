import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { compileTemplate, TemplateError } from "../../src/expression/index.ts";
import { FILTERS, FUNCTIONS, METHODS } from "../../src/expression/library/index.ts";
import { TriplineError } from "../../src/model/problem.ts";
import { WholeDecimal, ZonedTime } from "../../src/model/value.ts";
import { render } from "./support.ts";

describe("a template", () => {
  const names = {
    map: { a: 1 },
    list: [1],
    text: "a",
    decimal: new WholeDecimal(1),
    time: new ZonedTime("2030-01-01T00:00:00Z", "UTC"),
  };

  it("cannot reach JavaScript's objects", async () => {
    for (const name of Object.keys(names)) {
      for (const key of ["constructor", "__proto__", "toString", "length", "value", "iso", "toJSON", "charAt"]) {
        expect(await render(`{{ ${name}.${key} ?? 'no' }} {{ ${name}['${key}' ~ ''] ?? 'no' }}`, names)).toBe("no no");
      }
    }
    expect(await render("{{ {'__proto__': {'b': 1}} | merge(map) }}", names)).toBe('{"__proto__":{"b":1},"a":1}');
    for (const call of ["constructor()", "1 | constructor", "text.constructor()", "1 is constructor"]) {
      expect(() => compileTemplate(`{{ ${call} }}`)).toThrow("There is no");
    }
  });

  it("reads any key as a key, whatever it would mean in JavaScript", async () => {
    for (const key of ['"]; throw 1; //', "\u2028", "`${1}`", "0"]) {
      expect(await render(`{{ map['${key}'] }} {{ text['${key}'] ?? 'no' }}`, { map: { [key]: 1 }, text: "a" })).toBe(
        "1 no",
      );
    }
  });

  it.each([
    "{{ 1..9999999999 }}",
    "{% set r = 1..9999 %}{% for a in r %}{% for b in r %}{% for c in r %}{% endfor %}{% endfor %}{% endfor %}",
    "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
    "{% macro m(a=m()) %}{% endmacro %}{{ m() }}",
    "{% set a = 'a' %}{% for n in 1..99 %}{% set a = a ~ a %}{% endfor %}",
    "{% set a = 1 %}{% for n in 1..99 %}{% set a = [a, a] %}{% endfor %}{{ a }}",
    "{% set a = 2 %}{% for n in 1..99 %}{% set a = a * a %}{% endfor %}",
    "{{ 'a' | nindent(999999999) }}",
    `{{ '${"a".repeat(50)}!' | regexMatch('^(a+)+(?=b)') }}`,
    `{{ ${"(".repeat(5000)} }}`,
    `{{ 1${" + 1".repeat(5000)} }}`,
  ])("cannot run without bound (%#)", async (source) => {
    const limits = { maxValueSize: 100_000, maxJsonDepth: 200 };
    await expect(render(source, {}, {}, { limits })).rejects.toMatchObject({ code: "template.limit" });
  });

  it("measures its result in bytes", async () => {
    const options = { limits: { maxValueSize: 10, maxJsonDepth: 200 } };
    expect(await render("{{ x }}", { x: "é".repeat(5) }, {}, options)).toHaveLength(5);
    await expect(render("{{ x }}", { x: "é".repeat(6) }, {}, options)).rejects.toThrow("--max-value-size");
  });

  it("matches a pattern that would backtrack without end", async () => {
    expect(await render("{{ x | regexMatch('^(a+)+$') }}", { x: `${"a".repeat(500)}!` })).toBe("false");
  });

  it.each([
    ["^(a+)+(?=b)", `${"a".repeat(50)}!`],
    ["a.*b|a", "a".repeat(200_000)],
  ])("leaves the event loop free while the pattern %s overruns", async (pattern, text) => {
    await render("{{ 'a' | regexMatch('.') }}");
    let turns = 0;
    const timer = setInterval(() => turns++, 1);
    const rendering = render("{{ text | regexReplace(pattern, '') }}", { text, pattern });
    await expect(rendering).rejects.toThrow("did not finish within 1 s");
    clearInterval(timer);
    expect(turns).toBeGreaterThan(5);
  });

  it("gives a pattern's result, or its mistake, also after the event loop has had its share", async () => {
    const slow = render("{{ text | regexMatch('^(a+)+(?=b)') }}", { text: `${"a".repeat(50)}!` });
    const results = await Promise.allSettled([
      slow,
      render("{{ 'a1 b2' | regexReplace('(?<letter>[a-c])(\\d)', '$2${letter}') }}"),
      render("{{ 'a1 b2' | regexReplace('(?<=b)\\d', '#') }}"),
      render("{{ 'a' | regexMatch('[z-a]') }}"),
    ]);
    expect(results).toMatchObject([
      { reason: { code: "template.limit" } },
      { value: "1a 2b" },
      { value: "a1 b#" },
      { reason: { problem: expect.stringContaining("not a valid regular expression") } },
    ]);
  });

  it("stops a jq program that never ends, and runs the next", { timeout: 60_000 }, async () => {
    const results = await Promise.allSettled([
      render("{{ 1 | jq('until(false; .)') }}"),
      render("{{ 1 | jq('. + 1') }}"),
    ]);
    expect(results).toMatchObject([{ reason: { code: "template.limit" } }, { value: "[2]" }]);
  });

  it("gives a result or a located error, whatever its source", async () => {
    const tokens = fc.constantFrom(
      ...["{{", "}}", "{%", "%}", "{#", "#}", "{{ text }}", "{{ text }}", "{% if text %}", "{% else %}", "{% endif %}"],
      ...[
        "{% for a in list %}",
        "{% endfor %}",
        "raw",
        "map",
        "is",
        "not",
        "??",
        "..",
        "#{",
        "$(",
        "<<",
        "EOF",
        "case a in",
        "[[",
        "f'",
      ],
      ..."-+|~?:.,()[]{}'\"`\\/$<>;&#1 \n\0",
    );
    const place = fc.constantFrom("text", "shell", "python", "javascript", "json", "xml", "url", "file-name");
    const property = fc.property(fc.string({ unit: tokens, maxLength: 20 }), place, async (source, place) => {
      try {
        await compileTemplate(source, { place }).renderShell({
          get: (name) => names[name],
          functions: { now: Date.now, secret: String },
        });
      } catch (error) {
        expect(error).toBeInstanceOf(TemplateError);
        expect(error.offset).toBeLessThanOrEqual(source.length);
      }
    });
    await fc.assert(property, { numRuns: 5000 });
  });

  it("gives a result or a user's error, whatever a filter or a function is given", async () => {
    const value = fc.constantFrom(
      ...Object.keys(names),
      "null",
      "true",
      "-1",
      "0",
      "2",
      "1.5",
      "''",
      "'('",
      "'0.0'",
      "'DAYS'",
      "[null, [1]]",
      "99999999999999999999",
    );
    const forms = [
      ...[...FILTERS].map(([name, { parameters }]) => ({
        parameters,
        write: (input, args) => `${input} | ${name}(${args})`,
      })),
      ...[...METHODS].map(([name, { parameters }]) => ({
        parameters,
        write: (input, args) => `(${input}).${name}(${args})`,
      })),
      ...[...FUNCTIONS].map(([name, { parameters }]) => ({ parameters, write: (_input, args) => `${name}(${args})` })),
    ];
    const property = fc.property(
      fc.constantFrom(...forms),
      value,
      fc.array(value, { maxLength: 4 }),
      async (form, input, args) => {
        const source = `{{ ${form.write(input, args.slice(0, form.parameters.length))} }}`;
        const attempt = () =>
          render(source, names).catch((error) => (error instanceof TriplineError ? error.message : error));
        const first = await attempt();
        // About one random id in ten thousand spells "NaN".
        const outcome = /NaN/.test(first) ? await attempt() : first;
        expect(outcome, source).toEqual(expect.not.stringMatching(/undefined|NaN|\[object/));
        expect(outcome, source).toBeTypeOf("string");
      },
    );
    await fc.assert(property, { numRuns: 5000 });
  });
});
