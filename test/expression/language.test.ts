import { describe, expect, it } from "vitest";
import { compileTemplate } from "../../src/expression/index.ts";
import { parseJson } from "../../src/model/json.ts";
import type { Data } from "../../src/model/value.ts";
import { render, scopeOf } from "./support.ts";

const names = parseJson(`{
  "order": {"id": 9007199254740993, "price": 4.0, "note": null, "lines": ["tea", "jam"], "ship-to": "Bergen"},
  "vars": {"hello": "Hi {{ vars.inner }}", "inner": "{{ event }}", "loop": "{{ vars.loop }}", "broken": "{{ 1 + }}"},
  "event": "{{ secret('KEY') }}"
}`) as Data;

describe("a template", () => {
  it.each([
    ["{ not markup } }} %}", "{ not markup } }} %}"],
    ["{{ order }}", '{"id":9007199254740993,"price":4.0,"lines":["tea","jam"],"ship-to":"Bergen"}'],
    ["{{ order['ship-to'] }} {{ order.lines[2 - 1] }}[{{ order.note }}]", "Bergen jam[]"],
    ["{{ {'a': {'b': [none]}} }}", '{"a":{"b":[null]}}'],
    [String.raw`{{ 'it\'s \n' }} {{ "#{ 1 + 1 } #{ order.lines[0] }" }} {{ '#{a}' }}`, String.raw`it's \n 2 tea #{a}`],
    ["a \n{{- 1 -}}\n b {#- gone -#} c", "a1bc"],
    ["{% verbatim %}{{ a }}\n{% if %}{% endverbatim %}", "{{ a }}\n{% if %}"],
    ["{% if 0 %}a{% elseif '' %}b{% elseif 'false' %}c{% else %}d{% endif %}", "c"],
    ["{% for line in order.lines %}{{ loop.first }}{{ loop.last }} {% endfor %}", "truefalse falsetrue "],
    ["{% for a in 1..2 %}{% for b in 'x'..'y' %}{{ b }}{% endfor %}{{ loop.index }}{% endfor %}", "xy0xy1"],
    ["{% for a in order.note %}a{% else %}b{% endfor %}", ""],
    [
      "{% set total = 0 %}{% for n in 1..4 %}{% set total = total + n %}{% endfor %}{{ total }} {{ n ?? 'gone' }}",
      "10 gone",
    ],
    [
      "{{ down(from=2) }}{% macro down(from, to=0) %}{{ from }}{% if from > to %}{{ down(from - 1) }}{% endif %}{% endmacro %}",
      "210",
    ],
    ["{% filter trim | upper %} a {% endfilter %}", "A"],
  ])("renders %j", async (source, expected) => {
    expect(await render(source, names)).toBe(expected);
  });

  it.each([
    ["order.id + 2", "9007199254740995"],
    ["9007199254740991 * 3", "27021597764222973"],
    ["order.id == 9007199254740992", "false"],
    ["-7 / 2", "-3"],
    ["order.price / 8", "0.5"],
    ["order.price * 5000000", "2.0E7"],
    ["1.0 / 4000", "2.5E-4"],
    ["order.price == 4 and [1, {'a': 2}] == [1.0, {'a': 2}]", "true"],
    ["'2030-01-02' > '2030-01-01'", "true"],
    ["'tea' in order.lines and 'ham' not in order.lines and 'jam' isIn order.lines and order contains 'id'", "true"],
    ["[1, 2] + [3] - 1", "[2,3]"],
    ["true or absent", "true"],
    ["order.note.deep[absent] ?? (absent | upper) ?? 'last'", "last"],
    ["order.note is defined or order.lines is not iterable", "false"],
    ["order.lines.size() ~ order.lines.get(0).toUpperCase().substring(1)", "2EA"],
  ])("works out %s", async (expression, expected) => {
    expect(await render(`{{ ${expression} }}`, names)).toBe(expected);
  });

  it("keeps the type of a lone expression when it is evaluated", () => {
    const evaluate = (source: string) => compileTemplate(source).evaluate(scopeOf(names));
    expect([evaluate("{{ order.lines }}\n"), evaluate("{{ 1 }}{{ 2 }}")]).toEqual([["tea", "jam"], "12"]);
  });

  it("makes a promise only when it has to wait, and keeps its order when it does", async () => {
    const template = compileTemplate("<{% for key in keys %}{{ key ~ (kv(key) ?? '-') ~ key }},{% endfor %}>");
    const kv = async (key: string) => (key === "a" ? 1 : undefined);
    expect(template.render(scopeOf({ keys: [] }, { kv }))).toBe("<>");
    const renders = [
      ["a", "b"],
      ["b", "a"],
    ].map((keys) => template.render(scopeOf({ keys }, { kv })));
    expect(await Promise.all(renders)).toEqual(["<a1a,b-b,>", "<b-b,a1a,>"]);
  });

  it("reports the data that it prints, and not the author's text", async () => {
    const seen: string[] = [];
    await compileTemplate("{{ vars.inner }}{{ order.lines[0] }}").render({
      ...scopeOf(names),
      onData: (text) => seen.push(text),
    });
    expect(seen).toEqual(["tea"]);
  });
});

describe("render()", () => {
  it.each([
    ["{{ render(vars.hello) }}", "Hi {{ secret('KEY') }}"],
    ["{{ renderOnce(vars.hello) }}", "Hi {{ event }}"],
    ["{{ render(vars.hello, recursive=false) | upper }}", "HI {{ EVENT }}"],
    ["{{ render(event) }}", "{{ secret('KEY') }}"],
    ["{{ render(render(vars.inner)) }}", "{{ secret('KEY') }}"],
    ["{{ render('' ~ event) }}{{ render([event]) | length }}", "{{ secret('KEY') }}1"],
    ["{% set copy = event | trim %}{{ render(copy | raw) }}", "{{ secret('KEY') }}"],
    ["{{ render({'a': ['{{ 1 + 1 }}']}) }}", '{"a":["2"]}'],
  ])("expands the author's text and never an event's in %s", async (source, expected) => {
    expect(await render(source, names)).toBe(expected);
  });

  it.each(["loop", "broken"])("points at its own tag when vars.%s cannot be rendered", async (name) => {
    await expect(render(`ab {{ render(vars.${name}) }}`, names)).rejects.toMatchObject({ offset: 3 });
  });
});

describe("a mistake", () => {
  it.each([
    ["ab {{ x | uper }}", 10, 'Did you mean "upper"?'],
    ["{{ secrets('A') }}", 3, 'Did you mean "secret"?'],
    ["{{ x | fromJson }}", 7, "It is a function"],
    ["{{ x | date(zone='UTC') }}", 7, "timeZone"],
    ["{{ x | split }}", 7, 'needs the argument "delimiter"'],
    ["{{ printContext() }}", 3, "not supported"],
    ["{{ a && b }}", 5, 'Write "and"'],
    ["{{ a.0 }}", 5, "Write [0]"],
    ["{{ 'open }}", 3, "no closing quote"],
    ["{{ a", 4, "the end of the text"],
    ["a{% if b %}c{% endfor %}", 1, "{% endif %}"],
    ["{% elsif a %}", 0, 'Did you mean "elseif"?'],
  ])("in %j is found when it is compiled", (source, offset, advice) => {
    expect(() => compileTemplate(source)).toThrow(
      expect.objectContaining({ offset, message: expect.stringContaining(advice) }),
    );
  });

  it.each([
    ["order.prize", 'order has no "prize". Did you mean "price"?'],
    ["order.ship-to", "['ship-to']"],
    ["order.lines[2]", "a list of 2"],
    ["event.id", "fromJson()"],
    ["absent is null", '"absent" is not defined'],
    ["1 / 0", "divided by zero"],
    ["order.lines ? 1 : 2", "true or false"],
    ["order.note + 1", "Join with ~"],
    ["kv('a')", "not available here"],
  ])("in {{ %s }} is explained when it is rendered", async (expression, advice) => {
    const failure = { offset: 2, message: expect.stringContaining(advice) };
    await expect(render(`a {{ ${expression} }}`, names)).rejects.toMatchObject(failure);
  });
});

describe("what a template depends on", () => {
  it("lists the paths that it reads, without its own names", () => {
    const { reads } = compileTemplate(
      "{% for a in outputs.list[inputs.n].rows %}{{ a.b ~ (trigger['x'] ?? loop.index) }}{% endfor %}",
    );
    expect(reads.map(({ path, guarded }) => [path.join("."), guarded])).toEqual([
      ["outputs.list", false],
      ["inputs.n", false],
      ["trigger.x", true],
    ]);
  });

  it.each([
    ["{{ 1 + 1 }}", true],
    ["{{ inputs.a }}", true],
    ["{% if true %}{{ now() }}{% endif %}", false],
    ["{% macro m() %}{{ uuid() }}{% endmacro %}{{ m() }}", false],
    ["{{ render('a') }}", false],
  ])("tells whether %s is repeatable", (source, repeatable) => {
    expect(compileTemplate(source).repeatable).toBe(repeatable);
  });
});
