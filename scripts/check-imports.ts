// Checks that each folder of src/ imports only the folders below it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { parseSync } from "oxc-parser";

interface Rule {
  /** Folders, or single files of one. */
  code?: string[];
  /** Folders of which it may import types alone. */
  types?: string[];
}

/** Besides itself and `model`. `app` wires the others together, and may import them all. */
const MAY_IMPORT: Record<string, Rule> = {
  model: {},
  expression: {},
  calendar: {},
  store: {},
  plugin: { types: ["calendar"] },
  connectors: { code: ["plugin/fields.ts"], types: ["plugin"] },
  triggers: { code: ["plugin", "connectors", "calendar"] },
  tasks: { code: ["plugin", "connectors"] },
  flow: { code: ["plugin", "expression", "calendar"] },
  jobs: { code: ["store"] },
  intake: { code: ["flow", "calendar", "store"], types: ["plugin", "jobs"] },
  runner: { code: ["flow", "plugin", "store"], types: ["jobs"] },
  operations: { code: ["flow", "intake", "store", "plugin/fields.ts", "calendar/timetable.ts"], types: ["plugin"] },
  importers: { code: ["flow", "calendar"] },
  http: { code: ["operations"] },
  cli: { code: ["operations", "importers"] },
  ui: { code: ["operations/routes.ts"], types: ["operations"] },
};
MAY_IMPORT.app = { code: Object.keys(MAY_IMPORT) };

interface Import {
  name: string;
  typesOnly: boolean;
}

const root = process.argv[2] ?? "src";
const belowRoot = (path: string): string => relative(root, path).replaceAll(sep, "/");
const folderOf = (path: string): string => path.split("/")[0] ?? "";

function relativeImportsOf(file: string): Import[] {
  const source = readFileSync(file, "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(file, source).module;
  const imported = staticImports.map(({ moduleRequest, entries }) => ({
    name: moduleRequest.value,
    typesOnly: entries.length > 0 && entries.every(({ isType }) => isType),
  }));
  const reexported = staticExports
    .flatMap(({ entries }) => entries)
    .map(({ moduleRequest, isType }) => ({ name: moduleRequest?.value ?? "", typesOnly: isType }));
  const loaded = dynamicImports.map(({ moduleRequest: { start, end } }) => ({
    name: source.slice(start + 1, end - 1),
    typesOnly: false,
  }));
  return [...imported, ...reexported, ...loaded].filter(({ name }) => /^\..*\.tsx?$/.test(name));
}

function faultsOf(file: string): string[] {
  const own = folderOf(belowRoot(file));
  const rule = MAY_IMPORT[own];
  if (!rule) return [`${file}: the folder "${own}" has no rules. Add it to scripts/check-imports.ts.`];
  const { code = [], types = [] } = rule;
  const isAllowed = ({ name, typesOnly }: Import): boolean => {
    const target = belowRoot(join(dirname(file), name));
    const allowed = [own, "model", ...code, ...(typesOnly ? types : [])];
    return allowed.includes(target) || allowed.includes(folderOf(target));
  };
  const inWords = ["model", ...code, ...types.map((folder) => `types of ${folder}`)].join(", ");
  return relativeImportsOf(file)
    .filter((each) => !isAllowed(each))
    .map(({ name }) => `${file}: "${own}" may not import ${name}. It may import: ${inWords}.`);
}

const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((path) => /\.tsx?$/.test(path));
const faults = files.flatMap((path) => faultsOf(join(root, path)));
for (const fault of faults) console.error(fault);
console.log(`${files.length} files checked, ${faults.length} forbidden imports.`);
if (faults.length > 0) process.exitCode = 1;
