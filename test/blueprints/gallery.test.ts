import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { parse } from "yaml";
import { createCatalogue } from "../../src/app/catalogue/index.ts";
import { checkDependencies } from "../../src/flow/dependencies.ts";
import { validatePaths } from "../../src/flow/validate.ts";

const read = (folder: string) => readdirSync(folder).map((name) => readFileSync(`${folder}/${name}`, "utf8"));
const sources = read("flows/blueprints");

it("has no blueprint with an error or a warning", async () => {
  const options = { catalogue: createCatalogue(), crossChecks: [checkDependencies] };

  expect((await validatePaths(["flows/blueprints"], options)).flatMap(({ problems }) => problems)).toEqual([]);
});

it("names in each description the variables and secrets that the blueprint reads", () => {
  for (const source of sources) {
    for (const [, variable, secret] of source.matchAll(/envs\.(\w+)|secret\('(\w+)'\)/g)) {
      expect(parse(source).description).toContain(secret ?? `ENV_${variable?.toUpperCase()}`);
    }
  }
});

it("has a test that runs each blueprint", () => {
  const tests = read("test/blueprints").join();

  expect(sources.map((source) => parse(source).id).filter((id) => !tests.includes(`"${id}"`))).toEqual([]);
});
