// Holds the template language against a file of cases: `npx tsx scripts/check-expressions.ts CASES.jsonl`.
// Each line is {"template", "vars"} with either "expected" or "error": true.
import { readFileSync } from "node:fs";
import { compileTemplate } from "../src/expression/index.ts";
import { parseJson } from "../src/model/json.ts";
import { TriplineError } from "../src/model/problem.ts";
import type { Scope } from "../src/model/template.ts";
import type { Data } from "../src/model/value.ts";

interface Case {
  template: string;
  vars: Data;
  expected?: string;
}

/** What is wrong with the case's result, if anything. */
async function faultIn({ template, vars, expected }: Case): Promise<string | undefined> {
  const scope: Scope = {
    get: (name) => (name === "vars" ? vars : undefined),
    functions: { now: Date.now, secret: String },
  };
  try {
    const text = await compileTemplate(template).render(scope);
    return text === expected
      ? undefined
      : `gave ${JSON.stringify(text)}, not ${JSON.stringify(expected) ?? "an error"}`;
  } catch (error) {
    return expected === undefined && error instanceof TriplineError ? undefined : `failed: ${error}`;
  }
}

const [path] = process.argv.slice(2);
if (!path) throw new Error("Give the path of a file of cases.");

const lines = readFileSync(path, "utf8")
  .split("\n")
  .map((line) => line.trim())
  .filter(Boolean);
let held = 0;
for (const line of lines) {
  const given = parseJson(line) as unknown as Case;
  const fault = await faultIn(given);
  if (fault) console.error(`${given.template} ${fault}`);
  else held++;
}
console.log(`${held} of ${lines.length} cases hold.`);
process.exitCode = held > 0 && held === lines.length ? 0 : 1;
