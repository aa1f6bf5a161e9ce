// Holds the importer against a folder of Data Factory triggers: `npx tsx scripts/check-adf.ts FOLDER`.
// Each JSON file must become a flow that validates, or get a reason. Mostly reasons would be no import at all.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createCatalogue } from "../src/app/catalogue/index.ts";
import { checkDependencies } from "../src/flow/dependencies.ts";
import { validatePaths } from "../src/flow/validate.ts";
import { importAdf } from "../src/importers/adf/import.ts";
import { describeProblem, isError } from "../src/model/problem.ts";

const LEAST_SHARE_IMPORTED = 0.9;

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("Give the path of a folder of triggers.");

const catalogue = createCatalogue();
const out = mkdtempSync(join(tmpdir(), "tripline-adf-"));
const report = importAdf([folder], { catalogue, out, namespace: "adf", cutOver: Date.now() });
const validated = await validatePaths([out], { catalogue, crossChecks: [checkDependencies] });
rmSync(out, { recursive: true });

const files = readdirSync(folder)
  .filter((name) => name.endsWith(".json"))
  .map((name) => join(folder, name));
const reasons = report.problems.filter(isError);
const invalid = validated.flatMap(({ problems }) => problems).filter(isError);
const accounted = new Set([...report.flows.map(({ from }) => from), ...reasons.map(({ at }) => at?.file)]);
const unexplained = files.filter((file) => !accounted.has(file));

for (const problem of [...reasons, ...invalid]) console.log(describeProblem(problem));
for (const file of unexplained) console.log(`${file} became no flow, and got no reason.`);
console.log(`${report.flows.length} of ${files.length} files became flows.`);
const holds = invalid.length + unexplained.length === 0 && report.flows.length >= files.length * LEAST_SHARE_IMPORTED;
process.exitCode = holds ? 0 : 1;
