import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { compileTemplate } from "../../src/expression/index.ts";
import { awkwardTexts } from "./awkward-text.ts";
import { renderFor } from "./support.ts";

const READ_DOCUMENTS = `
import json, sys
from xml.etree.ElementTree import fromstring
def read(root): return [root.get("a"), root.get("b"), *[child.text or "" for child in root]]
print(json.dumps([read(fromstring(text)) for text in json.load(sys.stdin.buffer)]))`;

describe("a value in XML", () => {
  it("reaches a real parser as its exact text", async () => {
    const template = `<?xml version="1.0"?><root a="{{ x }}" b='{{ x }}'><!-- {{ x }} -->
      <c>{{ x }}</c><c>{{ x | escape }}</c><c><![CDATA[{{ x }}]]></c><c><![CDATA[]]{{ x }}>]{{ x }}{{ x }}]]></c></root>`;
    const texts = (await awkwardTexts(300, ["]]>", "]]", "]>", "-->", "&amp;", "<c>"])).filter(
      (text) => !/[^\t\n\r -\ufffd]/.test(text),
    );
    const documents = await Promise.all(texts.map((x) => renderFor("xml", template, { x })));
    const read = execFileSync("python3", ["-c", READ_DOCUMENTS], { input: JSON.stringify(documents) });
    expect(JSON.parse(String(read))).toEqual(texts.map((x) => [x, x, x, x, x, `]]${x}>]${x}${x}`]));
  });

  it.each([
    ["{{ x }}\n", "<a/>\n"],
    ["<b>{{ x | raw }}</b>", "<b><a/></b>"],
    ["{{ '<b>' ~ x ~ '</b>' }}", "<b>&lt;a/&gt;</b>"],
    ["<{{ name }}/>", "<größe/>"],
  ])("is written in %j as %j", async (template, expected) => {
    expect(await renderFor("xml", template, { x: "<a/>", name: "größe" })).toBe(expected);
  });

  it.each([
    ["<a {{ x }}/>", 'admin="1"', "outside quotes"],
    ["<a>{{ x }}</a>", "\x01", "control character"],
  ])("fails %s for %j", async (template, x, problem) => {
    await expect(renderFor("xml", template, { x })).rejects.toThrow(problem);
  });

  it.each(["<a>&{{ x }};</a>", '<!DOCTYPE a [<!ENTITY b SYSTEM "{{ x }}">]><a>&b;</a>'])(
    "is refused at load in %s",
    (template) => {
      expect(() => compileTemplate(template, { place: "xml" })).toThrow("turning into code");
    },
  );
});

describe("a value in HTML", () => {
  it.each([
    "<script>const order = {{ x }}</script>",
    '<SCRIPT type="module">say("</p>{{ x }}")</SCRIPT>',
    "<style>p { color: {{ x }} }</style>",
    `<a onClick = "show('{{ x }}')">`,
    '<iframe srcdoc="{{ x }}">',
    "<p><![CDATA[{{ x }}]]></p>",
  ])("is refused in %j, where it would be code", async (template) => {
    await expect(async () => renderFor("html", template, { x: "1" })).rejects.toThrow(/turning into code/);
  });

  it("stays text beside such code", async () => {
    const page = (x: string) => `<script id="${x}">a<b</script><a onclick="go()" href="${x}" data-on="${x}">${x}</a>`;
    expect(await renderFor("html", page("{{ x }}"), { x: '"<' })).toBe(page("&quot;&lt;"));
  });

  it("cannot make a link run a script", async () => {
    const link = async () => renderFor("html", '<a href="{{ x }}">', { x: " Java\tScript:go()" });
    await expect(link).rejects.toThrow(/would run a script/);
  });
});
