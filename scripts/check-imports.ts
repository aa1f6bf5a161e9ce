// Checks that each folder of src/ imports only the folders below it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { parseSync } from "oxc-parser";

/** Besides itself and `model`. `app` wires the others together, and may import them all. */
const MAY_IMPORT: Record<string, string[]> = {
  model: [],
  expression: [],
  calendar: [],
  store: [],
  plugin: ["calendar"],
  connectors: ["plugin"],
  triggers: ["plugin", "connectors", "calendar"],
  tasks: ["plugin", "connectors", "calendar"],
  flow: ["plugin", "expression", "calendar"],
  jobs: ["store"],
  intake: ["flow", "plugin", "calendar", "jobs", "store"],
  runner: ["flow", "plugin", "calendar", "jobs", "store"],
  operations: ["flow", "plugin", "expression", "calendar", "intake", "store"],
  importers: ["flow", "calendar"],
  http: ["operations"],
  cli: ["operations", "importers"],
  ui: ["operations"],
};
MAY_IMPORT.app = Object.keys(MAY_IMPORT);

const root = process.argv[2] ?? "src";
const folderOf = (path: string): string => relative(root, path).split(sep)[0] ?? "";

function relativeImportsOf(file: string): string[] {
  const source = readFileSync(file, "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, source).module;
  const names = [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) => entries.flatMap(({ moduleRequest }) => moduleRequest?.value ?? [])),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => source.slice(start + 1, end - 1)),
  ];
  return names.filter((name) => /^\..*\.tsx?$/.test(name));
}

function faultsOf(file: string): string[] {
  const own = folderOf(file);
  const allowed = MAY_IMPORT[own];
  if (!allowed) return [`${file}: the folder "${own}" has no rules. Add it to scripts/check-imports.ts.`];
  return relativeImportsOf(file)
    .filter((name) => ![own, "model", ...allowed].includes(folderOf(join(dirname(file), name))))
    .map((name) => `${file}: "${own}" may not import ${name}. It may import: ${["model", ...allowed].join(", ")}.`);
}

const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => /\.tsx?$/.test(path));
const faults = files.flatMap((path) => faultsOf(join(root, path)));
for (const fault of faults) console.error(fault);
console.log(`${files.length} files checked, ${faults.length} forbidden imports.`);
if (faults.length > 0) process.exitCode = 1;
