import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { compileTemplate } from "../../src/expression/index.ts";
import { parseJson } from "../../src/model/json.ts";
import type { Data } from "../../src/model/value.ts";
import { awkwardTexts } from "./awkward-text.ts";
import { renderFor } from "./support.ts";

const PYTHON = {
  place: "python",
  command: "python3",
  program: (lines: string) => `import json\nseen = []\nkeep = seen.append\n${lines}\nprint(json.dumps(seen))`,
  strings: [
    'keep("<{{ x }}>")',
    "keep('<{{ x }}>')  # it's {{ x }}",
    "keep('<{{ x | escapeChar('single') }}>')",
    "keep('''<{{ x }}>''')",
    'keep("<" + """{{ x }}""" + ">")',
    'keep(f"{chr(60)}{{ x }}{chr(62):\'<1}")',
    'keep(r"<{{ x }}>")',
    "keep('<' + R'{{ x }}' + '>')",
    'keep(rf"{chr(60)}{{ x }}>")',
    'keep("<" + r""" ""{{ x }}" """[3:-2] + ">")',
    'keep("<" + """ ""{{ x }}" """[3:-2] + ">")',
    'keep(b"<{{ x }}>".decode())',
    'keep(rb"<{{ x }}>".decode())',
    "keep('<' + json.loads('{{ x | toJson }}') + '>')",
    "keep('<' + {{ x | toJson }} + '>')",
    "keep('<' + {{ [x] }}[0] + '>')",
    "keep({{ '<' ~ x ~ '>' }})",
  ],
  refused: ["{{ x }}\n", 'f"{ {{ x }} }"', "f\"{a['{{ x }}']}\"", "f{{ x }}", '"\\{{ x }}"'],
} as const;

const JAVASCRIPT = {
  place: "javascript",
  command: process.execPath,
  program: (lines: string) =>
    `const seen = [];\nconst keep = (v) => seen.push(v);\n${lines}\nconsole.log(JSON.stringify(seen))`,
  strings: [
    'keep("<{{ x }}>")',
    "keep('<{{ x }}>') // it's {{ x }}",
    "/* ' {{ x }} */ keep(`<{{ x }}>`)",
    "keep(`${'<{{ x }}'}>`)",
    "keep(`<${ {{ x | toJson }} }>`)",
    "keep(`<{{ x }}{>`.replace(/\\{>$/, '>'))",
    "if (true) /['\"/]/.test(''); keep('<{{ x }}>')",
    "keep('<'.repeat((2) / 2) + '{{ x }}>'); 1 / 1",
    "keep({{ '<' ~ x ~ '>' }})",
  ],
  refused: ["{{ x }}", "/a{{ x }}/.test(b)", "name{{ x }}", "'\\{{ x }}'", "{} /'/; '{{ x }}'"],
} as const;

describe.each([PYTHON, JAVASCRIPT])("a value in $place source", ({ place, command, program, strings, refused }) => {
  async function run(lines: string, names: Data) {
    const input = await renderFor(place, program(lines), names);
    return JSON.parse(execFileSync(command, ["-"], { input, encoding: "utf8" }));
  }

  it.each(strings)("arrives as its exact text in %s", async (line) => {
    const texts = await awkwardTexts(150, ["\0", "\\N{BULLET}", "*/"]);
    expect(await run(`{% for x in texts %}${line}\n{% endfor %}`, { texts })).toEqual(texts.map((text) => `<${text}>`));
  });

  it("is one literal outside quotes, and text that is JSON is that value", async () => {
    const values = [null, true, -5, 1.5, "007", "42", "exit(1)", '{"a": [null, "\\/\\ud83d\\ude00"]}', { b: false }];
    const seen = await run("{% for x in values %}keep({{ x }})\n{% endfor %}keep(1-{{ values[2] }}**2)", { values });
    expect(seen).toEqual([null, true, -5, 1.5, "007", 42, "exit(1)", { a: [null, "/😀"] }, { b: false }, -24]);
  });

  it("keeps __proto__ as a plain key", async () => {
    const [seen] = await run("keep({{ x }})", { x: parseJson('{"__proto__": {"admin": true}}') });
    expect(Object.keys(seen)).toEqual(["__proto__"]);
  });

  it.each(refused)("is refused in %j", (source) => {
    expect(() => compileTemplate(source, { place })).toThrow(expect.objectContaining({ code: "template.unsafe" }));
  });
});

it("gives Python long integers exactly", async () => {
  expect(await renderFor("python", "n = {{ x }}", { x: 12345678901234567890n })).toBe("n = 12345678901234567890");
});

it("inserts a namespace file as source, and an execution's file as data", async () => {
  const readFile = async () => "print(1)";
  expect(await renderFor("python", "{{ read('jobs/' ~ name) }}", { name: "main.py" }, { readFile })).toBe("print(1)");
  expect(await renderFor("python", "a = {{ read(name) }}", { name: "kestra:///a" }, { readFile })).toBe(
    'a = "print(1)"',
  );
});
