import { describe, expect, it } from "vitest";
import { compileTemplate } from "../../src/expression/index.ts";
import { parseJson } from "../../src/model/json.ts";
import { awkwardTexts } from "./awkward-text.ts";
import { renderFor, scopeOf } from "./support.ts";

const texts = await awkwardTexts(300);

describe("a value in JSON", () => {
  it("arrives as its exact text inside a string, escaped by the template or not", async () => {
    const body = `{"a": "\\"{{ x }}", "{{ x }}!": {{ x | toJson }}, "c": ["{{ x | escapeChar('double') }}"]}`;
    for (const x of [...texts, "\0\ud800"]) {
      expect(JSON.parse(await renderFor("json", body, { x }))).toEqual({ a: `"${x}`, [`${x}!`]: x, c: [x] });
    }
  });

  it("is one value outside a string, whatever its text", async () => {
    for (const x of [...texts, "1, 2", '"a", "b"', "1]"]) {
      expect(JSON.parse(await renderFor("json", "[{{ x }}]", { x }))).toHaveLength(1);
    }
  });

  it.each([
    [null, "null"],
    ["", '""'],
    ["12", "12"],
    ["012", '"012"'],
    ['{"a": 1}', '{"a": 1}'],
    [
      parseJson('{"id":12345678901234567890,"none":null,"price":5.0}'),
      '{"id":12345678901234567890,"none":null,"price":5.0}',
    ],
  ])("keeps its type outside a string (%#)", async (x, expected) => {
    expect(await renderFor("json", '{"v": {{ x }}}', { x })).toBe(`{"v": ${expected}}`);
  });

  it("keeps the nulls in a map that is the whole body", async () => {
    expect(await renderFor("json", "{{ x }}", { x: { a: null } })).toBe('{"a":null}');
  });

  it.each([
    ["{{ x }}\n", 'a"b\n'],
    ['Said "{{ x }}" and {{ x }}', 'Said "a"b" and a"b'],
    ['"{{ x }}"', '"a\\"b"'],
    ['{"v": {{ absent ?? null }}, {{ 1 + n }}: 2}', '{"v": null, "2": 2}'],
    [`{{ '{"v": "' ~ x ~ '"}' }}`, '{"v": "a\\"b"}'],
    ["[{% for v in [x, n] %}{{ v }}{% if not loop.last %},{% endif %}{% endfor %}]", '["a\\"b",1]'],
  ])("is placed rightly in %j", async (body, expected) => {
    expect(await renderFor("json", body, { x: 'a"b', n: 1 })).toBe(expected);
  });

  it("finds its slots again when the same template takes another branch", () => {
    const template = compileTemplate('[{% if quoted %}"{{ x }}"{% else %}{{ x }}{% endif %}]', { place: "json" });
    expect([true, false, true].map((quoted) => template.render(scopeOf({ quoted, x: "a" })))).toEqual([
      '["a"]',
      '["a"]',
      '["a"]',
    ]);
  });
});

describe("a value in a URL", () => {
  it("arrives as its exact text in the path, the query and the password", async () => {
    for (const text of texts.filter((candidate) => !/\/\.\.?\//.test(candidate))) {
      const x = `a${text}a`;
      const url = new URL(
        await renderFor("url", "https://me:{{ x }}@host.test/in/{{ x }}?a={{ x }}&b={{ x | urlencode }}", { x }),
      );
      const parts = [
        url.host,
        decodeURIComponent(url.password),
        decodeURIComponent(url.pathname),
        ...url.searchParams.values(),
      ];
      expect(parts).toEqual(["host.test", x, `/in/${x}`, x, x]);
    }
  });

  it.each([
    ["{{ base }}/{{ x }}", "http://h.test:81/v1/a%20b/c"],
    ["{{ base ~ '/' ~ x }}", "http://h.test:81/v1/a%20b/c"],
    ["{{ base + '?q=' + x }}", "http://h.test:81/v1?q=a%20b%2Fc"],
    ["{{ search }}{{ x }}", "http://h.test/?q=a%20b%2Fc"],
    ["http://h.test{{ '/' ~ x }}", "http://h.test/a%20b/c"],
    ["http://{{ host }}/../{{ x | raw }}", "http://h.test:81/../a b/c"],
    ["{% set y = x | urlencode %}http://h.test/?q={{ y }}", "http://h.test/?q=a+b%2Fc"],
  ])("is placed rightly in %s", async (url, expected) => {
    const names = { base: "http://h.test:81/v1", search: "http://h.test/?q=", host: "h.test:81", x: "a b/c" };
    expect(await renderFor("url", url, names)).toBe(expected);
  });

  it.each([
    ["http://{{ x }}.h.test/", "other.test/"],
    ["http://{{ x }}/", "h.test@other.test"],
    ["http://h.test{{ x }}", ".other.test"],
    ["http://h.test/a/{{ x }}", "../admin"],
    ["http://h.test/a/{{ x | urlencode }}/b", ".."],
    ["http://h.test/a/{{ x }}{{ x }}?b", "."],
  ])("cannot lead %s elsewhere with %j", async (url, x) => {
    await expect(renderFor("url", url, { x })).rejects.toMatchObject({ code: "template.unsafe" });
  });
});

it("keeps a value in its own field of a form", async () => {
  for (const x of texts) {
    expect([...new URLSearchParams(await renderFor("form", "a={{ x }}&b=1", { x })).values()]).toEqual([x, "1"]);
  }
});

it("refuses a line break in a header", async () => {
  expect(await renderFor("header", "Bearer {{ x }}", { x: 'a "b"' })).toBe('Bearer a "b"');
  await expect(renderFor("header", "Bearer {{ x }}", { x: "a\r\nHost: b" })).rejects.toThrow("line break");
});

describe("a value in a file name", () => {
  it("may name folders below", async () => {
    expect(await renderFor("file-name", "{{ workingDir }}/{{ x }}", { workingDir: "/w", x: "a/b..c" })).toBe(
      "/w/a/b..c",
    );
  });

  it.each(["/etc/passwd", "../a", "a/../../b", "..", "a\nb"])("is refused when it is %j", async (x) => {
    await expect(renderFor("file-name", "{{ x }}", { x })).rejects.toMatchObject({ code: "template.unsafe" });
  });
});
