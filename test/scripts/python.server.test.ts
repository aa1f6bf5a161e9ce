import { spawnSync } from "node:child_process";
import { rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import * as fc from "fast-check";
import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { runOnce, serviceWith } from "../support/one-task.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { locate } from "../support/servers/programs.ts";
import { python, shell } from "./support.ts";

describe.skipIf(await lacks("python"))("Python scripts", () => {
  let hostPython: string;
  let wheels: string;
  const offline = () => ({ env: { PIP_NO_INDEX: "1", PIP_FIND_LINKS: wheels } });

  beforeEach(async () => {
    hostPython = await locate("python");
    wheels = join(scratchFolder(), "wheels");
    symlinkSync(join(hostPython, "../../wheels"), wheels);
    vi.stubEnv("PATH", `${dirname(hostPython)}:${process.env.PATH}`);
  });
  afterEach(() => vi.unstubAllEnvs());

  it("give outputs and logs through Kestra's own package, which is installed once", async () => {
    const script = [
      "from kestra import Kestra",
      'Kestra.outputs({"sum": sum({{ trigger.body.numbers }}), "text": "{{ trigger.body.text }}"})',
      'Kestra.counter("rows", 3)',
      'Kestra.logger().warning("careful")',
    ].join("\n");
    const { run } = await serviceWith(python(script, { dependencies: ["kestra"], ...offline() }));
    const body = { numbers: [1, 2], text: '::{"outputs":{"sum":0}}::' };
    const together = await Promise.all([run(body), run(body)]);
    rmSync(wheels);

    const runs = [...together, await run(body)];
    for (const { out, logs } of runs) {
      expect(out.vars).toEqual({ sum: 3, text: body.text });
      expect(logs.at(-1)).toMatchObject({ level: "WARN", message: expect.stringContaining("careful") });
    }
    expect(runs.flatMap(({ messages }) => messages).filter((line) => line === "Installing kestra")).toHaveLength(1);
  });

  it("fail before they start when a dependency cannot be installed", async () => {
    const { error, messages } = await runOnce(
      python("print('ran')", { dependencies: ["absent"], failFast: false, ...offline() }),
    );
    expect(error).toMatch(/could not install the dependencies: absent/);
    expect(messages).not.toContain("ran");
  });

  it.each(["pip", "python -m pip"])("see the machine's packages, which %s never changes", async (pip) => {
    const { messages, service } = await runOnce([
      shell(`${pip} install --quiet idna`, { id: "install", ...offline() }),
      python("import idna, dateutil\nprint(idna.__file__)"),
    ]);
    expect(messages.at(-1)).toContain(join(service.settings.data, "scripts/venvs"));
    expect(spawnSync(hostPython, ["-c", "import idna"]).status).toBe(1);
  });

  it("read JSON's words, after a __future__ import too, and import their input files", async () => {
    const script = "from __future__ import annotations\nimport lib\nprint({{ trigger.body }}, lib.name)";
    const task = python(script, { inputFiles: { "lib.py": "name = '{{ trigger.body.s }}'" } });
    const { messages } = await runOnce(task, { a: true, b: null, s: "it's" });
    expect(messages).toEqual([`{'a': True, 'b': None, 's': "it's"} it's`]);
  });

  it("get any text from an event unchanged", async () => {
    const script = 'import json\nprint("::" + json.dumps({"outputs": {"text": """{{ trigger.body.text }}"""}}) + "::")';
    const { run } = await serviceWith(python(script));
    const texts = fc.string({ unit: fc.constantFrom(..."a \"'\\{}:#\n\r\0é😀") });
    await fc.assert(
      fc.property(texts, async (text) => void expect((await run({ text })).out.vars).toEqual({ text })),
      { numRuns: 15 },
    );
  });

  it("say so when the version they ask for is missing", async () => {
    expect((await runOnce(python("", { pythonVersion: "3.99" }))).error).toMatch(
      /^python3\.99 is not on this machine's PATH/,
    );
  });
});
