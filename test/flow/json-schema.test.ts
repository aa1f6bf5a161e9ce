import { readdirSync, readFileSync } from "node:fs";
import { Ajv } from "ajv";
import { describe, expect, it } from "vitest";
import { parse } from "yaml";
import { flowJsonSchema } from "../../src/flow/json-schema.ts";
import { toJson } from "../../src/model/json.ts";
import { builtIn, exampleFlow } from "./support.ts";

const schema = JSON.parse(toJson(flowJsonSchema(builtIn)));
const validate = new Ajv({ strictTypes: false, strictRequired: false, code: { optimize: false } }).compile(schema);
const faultsOf = (source) => (validate(parse(source)) ? [] : validate.errors.map(({ instancePath }) => instancePath));
const withTask = (task) => `{ id: a, namespace: b, tasks: [{ id: c, ${task} }] }`;

describe("the editor's JSON Schema", () => {
  it("accepts the starter flows and every type's examples", () => {
    const starters = readdirSync("flows/starter").map((name) => readFileSync(`flows/starter/${name}`, "utf8"));
    const examples = [...builtIn.values()].flatMap((definition) =>
      definition.examples.map(({ config }) => exampleFlow(definition, config)),
    );
    expect([...starters, ...examples].filter((source) => faultsOf(source).length > 0)).toEqual([]);
  });

  it("checks a task by its type, with or without the prefix, and lets a template stand for a value", () => {
    const request = "type: io.kestra.plugin.core.http.Request, uri: u, options: { allowFailed:";
    expect(faultsOf(withTask(`${request} [] }`))).toContain("/tasks/0/options/allowFailed");
    expect(faultsOf(withTask(`${request} "{{ a }}" }`))).toEqual([]);
    expect(faultsOf(withTask('type: core.log.Log, disabled: "{{ a }}"'))).toEqual(["/tasks/0/disabled"]);
  });

  it("carries descriptions and defaults for hints", () => {
    expect(schema.definitions["core.log.Log"].properties.level).toMatchObject({
      description: expect.any(String),
      default: "INFO",
    });
  });
});
