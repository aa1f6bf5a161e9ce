import { execFileSync } from "node:child_process";
import { describe, expect, it } from "vitest";
import { compileTemplate } from "../../src/expression/index.ts";
import type { Data } from "../../src/model/value.ts";
import { awkwardTexts } from "./awkward-text.ts";
import { scopeOf } from "./support.ts";

async function run(shell: string, script: string, names: Data) {
  const { source, variables } = await compileTemplate(script, { place: "shell" }).renderShell(scopeOf(names));
  return execFileSync(shell, ["-ec", source], {
    env: { PATH: process.env.PATH, ...variables },
    encoding: "utf8",
    stdio: ["ignore", "pipe", "pipe"],
  });
}

const compile = (script: string, variables?: Data) => () => compileTemplate(script, { place: "shell", variables });

/** Each prints <value> and a NUL. */
const EVERY_SHELL = [
  "printf '<%s>\\0' {{ x }}",
  "printf '%s\\0' \\<{{ x }}\\>",
  "printf '%s\\0' '<{{ x }}>'",
  "printf '%s\\0' \"<{{ x }}>\"",
  "printf '%s\\0' '<{{ x | escapeChar('shell') }}>'",
  "printf '%s\\0' \"<{{ x | escapeChar('double') }}>\"",
  "v={{ x }}; printf '<%s>\\0' \"$v\" # it's {{ x }}",
  "printf '%s\\0' \"$(printf '<%s>' {{ x }})\"",
  "printf '%s\\0' \"`printf '<%s>' '{{ x }}'`\"",
  "printf '%s\\0' \"$(case a in a) printf '<%s>' {{ x }};; esac)\"",
  "printf '<%s>\\0' \"${unset_name:-{{ x }}}\"",
  "for v in {{ x }}; do printf '<%s>\\0' \"$v\"; done",
  "v=$(cat <<EOF\n<{{ x }}>\nEOF\n); printf '%s\\0' \"$v\"",
  ": <<'A' <<-B\nit's\nA\n\t\"\n\tB\nprintf '<%s>\\0' {{ x }}",
  "{% set y = x %}{% macro show(v) %}printf '%s\\0' '<{{ v }}>'{% endmacro %}{{ show(y) }}",
];
const BASH_ONLY = [
  "printf '%s\\0' $'\\x3c{{ x }}\\x3e'",
  "v=(a {{ x }}); printf '<%s>\\0' \"${v[1]}\"",
  "if [[ -n a && {{ x }} == {{ x }} ]]; then printf '<%s>\\0' {{ x }}; fi",
];

describe.each([
  { shell: "sh", commands: EVERY_SHELL },
  { shell: "bash", commands: [...EVERY_SHELL, ...BASH_ONLY] },
])("a value in $shell", async ({ shell, commands }) => {
  const texts = await awkwardTexts(60);

  it.each(commands)("arrives as its exact text in %j", async (command) => {
    const output = await run(shell, `{% for x in texts %}${command}\n{% endfor %}`, { texts });
    expect(output.split("\0").slice(0, -1)).toEqual(texts.map((text) => `<${text}>`));
  });
});

describe("the author's own text in a shell", () => {
  const vars = { flags: "a b", quote: "'", command: "printf '[%s]' '{{ x }}' {{ x }}", runner: "eval" };

  it.each([
    ["{{ vars.flags }}", "[a][b]"],
    ["{{ x ? 'a b' : x }}", "[a][b]"],
    ["{{ x ? x : 'a b' }}", "[c d]"],
    ["{{ absent ?? vars.flags }} {{ x ?? vars.flags }}", "[a][b][c d]"],
    ["{{ vars[key] | upper }}", "[A][B]"],
    ["{{ vars.flags | replace({'b': x}) }}", "[a c d]"],
    ["{% for v in [vars.flags] %}{{ v }}{% endfor %} {% for v in [x] %}{{ v }}{% endfor %}", "[a][b][c d]"],
    ["{% macro m(v) %}{{ v }}{% endmacro %}{{ m('a b') }} {{ m(x) }} {{ m(x) | upper }}", "[a][b][c d][C D]"],
    ["{% filter upper %}a {{ x }}{% endfilter %}", "[A C D]"],
    ["{% set vars = {'flags': x} %}{{ vars.flags }}", "[c d]"],
    ["{% macro m(v) %}{% endmacro %}{{ x ~ (m(absent) is defined) }}", "[c dfalse]"],
    ["{{ x | raw }}", "[c][d]"],
    ["{{ vars.quote }}a {{ x }}{{ vars.quote }}", "[a c d]"],
    ["{{ workingDir }}", "[/my work]"],
  ])("is inserted as written, and nothing else is, in %s", async (words, expected) => {
    const names = { vars, x: "c d", key: "flags", workingDir: "/my work" };
    expect(await run("sh", `printf '[%s]' ${words}`, names)).toBe(expected);
  });

  it("keeps the values inside render() apart from its commands", async () => {
    expect(await run("sh", "{{ render(vars.command) }}", { vars, x: "'; {{ 1 }}" })).toBe("['; {{ 1 }}]['; {{ 1 }}]");
  });

  it("is refused when it puts a value in an unsafe place, whether or not it was known beforehand", async () => {
    expect(compile("{{ vars.runner }} {{ x }}", vars)).toThrow("an argument of eval");
    await expect(run("sh", "{{ vars.runner }} {{ x }}", { vars, x: "true" })).rejects.toThrow("an argument of eval");
  });
});

describe("a shell template", () => {
  it.each([
    "{{ x }}",
    "true && A=1 sudo -u root ./bin/{{ x }} --help",
    "if true; then '{{ x }}'; fi",
    "f() { {{ x }}; }",
    "case a in a) {{ x }};; esac",
    "echo $({{ x }})",
    "$(echo {{ x }})",
    "timeout 5 {{ x }}",
    "eval echo {{ x }}",
    'eval "$(echo {{ x }})"',
    "trap 'echo {{ x }}' EXIT",
    ". {{ x }}",
    "sh -c 'echo {{ x }}'",
    '/bin/bash -o pipefail -ec "echo {{ x }}"',
    "find . -exec sh -c 'echo {{ x }}' \\;",
    "python3 -c \"print('{{ x }}')\"",
    "awk '{ print {{ x }} }'",
    "ssh -p 22 host echo {{ x }}",
    "bash -eo pipefail <<EOF\necho {{ x }}\nEOF",
    "echo {{ x }} | sh",
    "cat <<EOF |\necho {{ x }}\nEOF\npython3 -",
    "cat <<'EOF'\n{{ x }}\nEOF",
    "cat <<\\EOF\n{{ x }}\nEOF",
    "cat <<{{ x }}\na",
    "echo $(( {{ x }} + 1 ))",
    'echo "$[ {{ x }} ]"',
    "(( {{ x }} > 1 ))",
    "for ((i = 0; i < {{ x }}; i++)); do :; done",
    "let n={{ x }}",
    "declare -i n={{ x }}",
    "export {{ x }}",
    "a[{{ x }}]=1",
    "echo ${a:{{ x }}}",
    "[[ {{ x }} -eq 1 ]]",
    'if [[ -n a && 1 -lt "{{ x }}" ]]; then :; fi',
    "echo a >&{{ x }}",
    "echo \\{{ x }}",
    "echo ${{ x }}",
    "{% set y = x | upper %}{{ y }}",
    "{% macro m(v) %}eval {{ v }}{% endmacro %}{{ m(x) }}",
  ])("is refused, with a pointer to env or a fix, for %j", (script) => {
    expect(compile(script)).toThrow(expect.objectContaining({ code: "template.unsafe", fix: expect.any(String) }));
  });

  it.each([
    "[ {{ x }} -eq 1 ]",
    "export A={{ x }}",
    "A={{ x }} env B={{ x }} true > {{ x }} 2>&1",
    "sh -c 'echo \"$1\"' sh {{ x }}",
    "python load.py -c {{ x }}",
    "echo {{ x }} | python load.py",
    "echo {{ x }} | python -m json.tool",
    "awk -v name={{ x }} '{ print name }' {{ x }}",
    "grep -c {{ x }} file",
    "{{ workingDir }}/run.sh {{ x }}",
    "{{ read('setup.sh') }}",
    "{% if a %}sudo {% endif %}cp {{ x }} .",
    "{% for x in xs %}echo $(( {{ loop.index }} + 1 )) {{ x }}\n{% endfor %}",
  ])("is accepted for %j", (script) => {
    expect(compile(script)).not.toThrow();
  });

  it("points at the tag that it refuses", () => {
    expect(compile("echo {{ a }}\neval {{ b }}")).toThrow(expect.objectContaining({ offset: 18 }));
  });

  it.each(["echo {% if a %}'{% endif %}{{ x }}", 'echo {% for x in xs %}{{ x }}"{% endfor %}'])(
    "is refused when branches leave the quoting uncertain in %j",
    (script) => {
      expect(compile(script)).toThrow("depending on an if or a for");
    },
  );

  it.each(["a\0b", "é".repeat(66_000)])("points to inputFiles for a value that no command can take (%#)", async (x) => {
    await expect(run("sh", "echo {{ x }}", { x })).rejects.toThrow("inputFiles");
  });

  it("can be joined to another without their values being mixed up", async () => {
    const scope = scopeOf({ a: "1", b: "2" });
    const first = await compileTemplate("echo {{ a }}", { place: "shell" }).renderShell(scope);
    const second = await compileTemplate("echo {{ b }}", { place: "shell" }).renderShell(scope);
    expect(Object.values({ ...first.variables, ...second.variables })).toEqual(["1", "2"]);
  });
});
