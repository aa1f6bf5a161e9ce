import { readdirSync, readFileSync } from "node:fs";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { commonKeysOf } from "../../src/flow/kinds.ts";
import { loadFlow } from "../../src/flow/load.ts";
import { builtIn, exampleFlow } from "./support.ts";

const RUNS = { seed: Number(process.env.FUZZ_SEED ?? 7), numRuns: Number(process.env.FUZZ_RUNS ?? 1500) };

function expectResultOrLocatedError(source: string) {
  const { flow, problems } = loadFlow(source, { catalogue: builtIn, file: "fuzz.yaml" });
  const lines = source.split(/\r\n?|\n/).length;
  expect(flow === undefined).toBe(problems.some(({ severity }) => severity === "error"));
  for (const { at, problem, fix } of problems) {
    expect(at.line >= 1 && at.line <= lines && at.column >= 1 && problem !== "" && Boolean(fix)).toBe(true);
  }
}

const awkward = fc.constantFrom(
  "{{ a }}",
  "{{ a",
  "{{ 1 / 0 }}",
  "{% raw %}x{% endraw %}",
  "{# c #}",
  "[1]",
  '{"a": "{{ b }}"}',
  "",
  "PT1S",
  "-1",
  "__proto__",
  "constructor",
  0,
  -1,
  1e99,
  1.5,
  true,
  null,
);
const keys = fc.constantFrom(
  "id",
  "type",
  "tasks",
  "task",
  "key",
  "value",
  "inputs",
  "values",
  "__proto__",
  "toString",
  "{{ k }}",
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    awkward,
    awkward,
    fc.array(tie("value"), { maxLength: 2 }),
    fc.dictionary(keys, tie("value"), { maxKeys: 3 }),
  ),
}));

describe("the loader gives a flow or a located error", () => {
  it("for a flow's text with pieces cut out and put in", async () => {
    const sources = readdirSync("flows/starter").map((name) => readFileSync(`flows/starter/${name}`, "utf8"));
    const marks = fc.constantFrom(
      ..."\n\t\r:-{}[]&*!|>'\"#%?,\0".split(""),
      "{{",
      "}}",
      "---\n",
      "<<: ",
      "*a ",
      "&a ",
      "  ",
    );
    const edits = fc.array(fc.tuple(fc.nat(), fc.nat(12), fc.oneof(marks, fc.string())), {
      minLength: 1,
      maxLength: 4,
    });
    const edited = (source, changes) =>
      changes.reduce(
        (text, [at, cut, put]) => text.slice(0, at % text.length) + put + text.slice((at % text.length) + cut),
        source,
      );
    await fc.assert(
      fc.property(fc.constantFrom(...sources), edits, (source, changes) =>
        expectResultOrLocatedError(edited(source, changes)),
      ),
      RUNS,
    );
  });

  it("for any value under any key of any type", async () => {
    const sources = fc.constantFrom(...builtIn.values()).chain((definition) => {
      const known = fc.constantFrom(...Object.keys({ ...definition.config.shape, ...commonKeysOf(definition).shape }));
      const changes = fc.dictionary(known, value, { minKeys: 1, maxKeys: 2 });
      return changes.map((changed) => exampleFlow(definition, { ...definition.examples[0]?.config, ...changed }));
    });
    await fc.assert(fc.property(sources, expectResultOrLocatedError), RUNS);
  });

  it("for any value under any key of a flow or an input", async () => {
    const flowKey = fc.constantFrom(
      "id",
      "labels",
      "variables",
      "inputs",
      "outputs",
      "triggers",
      "errors",
      "retry",
      "concurrency",
      "pluginDefaults",
    );
    const inputKey = fc.constantFrom(
      "defaults",
      "dependsOn",
      "values",
      "expression",
      "min",
      "after",
      "itemType",
      "validator",
    );
    const type = fc.constantFrom("STRING", "INT", "SELECT", "MULTISELECT", "ARRAY", "DATE", "DURATION", "JSON");
    const property = fc.property(
      fc.dictionary(flowKey, value, { maxKeys: 1 }),
      type,
      fc.dictionary(inputKey, value, { maxKeys: 2 }),
      (changed, inputType, input) => {
        const tasks = [{ id: "log", type: "core.log.Log", message: "m" }];
        expectResultOrLocatedError(
          stringify({ id: "a", namespace: "b", tasks, inputs: [{ id: "x", type: inputType, ...input }], ...changed }),
        );
      },
    );
    await fc.assert(property, RUNS);
  });
});
