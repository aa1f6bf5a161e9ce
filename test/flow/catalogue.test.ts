import { describe, expect, it } from "vitest";
import { keyRows } from "../../scripts/reference/markdown.ts";
import { loadFlow } from "../../src/flow/load.ts";
import { KEY_SPELLINGS } from "../../src/flow/spellings.ts";
import { builtIn, exampleFlow } from "./support.ts";

describe.each([...builtIn.values()])("$type", (definition) => {
  it("has examples, and each loads", () => {
    expect(definition.examples).not.toEqual([]);
    for (const { config } of definition.examples) {
      const { problems } = loadFlow(exampleFlow(definition, config), { catalogue: builtIn });
      expect(problems.filter(({ severity }) => severity === "error")).toEqual([]);
    }
  });

  it("describes each of its keys", () => {
    const bare = keyRows(definition.config.shape).filter(({ key, meaning }) => meaning === "" && !key.includes("."));
    expect(bare.map(({ key }) => key)).toEqual([]);
  });
});

describe("the table of spellings", () => {
  it("moves keys only to where some type has them", () => {
    const strays = KEY_SPELLINGS.filter(
      (row) => "current" in row && [row.on].flat().every((name) => name.includes(".")),
    ).filter((row) => {
      const types = [...builtIn.values()].filter(({ type }) => [row.on].flat().some((name) => type.startsWith(name)));
      return !types.some(({ config }) => keyRows(config.shape).some(({ key }) => key === row.current));
    });
    expect(strays).toEqual([]);
  });
});
