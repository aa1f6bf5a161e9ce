import { compileTemplate, hasMarkup, type Template, TemplateError } from "../../expression/index.ts";
import { andThen } from "../../model/maybe.ts";
import type { Place, Scope } from "../../model/template.ts";
import { isData, type Value } from "../../model/value.ts";
import type { Node, ScalarNode } from "../yaml/nodes.ts";
import { coerce } from "./coerce.ts";
import { constant, dynamic, FAILED, namingErrors, type Plan, type Render, withNames } from "./plan.ts";
import { type Schema, shapeOf, shapesWithin } from "./shape.ts";
import { nameAt, type Site } from "./site.ts";

const NO_SCOPE = { get: () => undefined } as unknown as Scope;

export function isTemplate(value: unknown, site: Site): value is string {
  return typeof value === "string" && site.templates !== "kept" && hasMarkup(value);
}

export function placeAt({ place = "text", given, entryKey }: Site): Place {
  return typeof place === "function" ? place(given, entryKey) : place;
}

/** A scalar that holds a template. The plan gives its value in the type that the schema parses. */
export function compileTemplated(node: ScalarNode, schema: Schema, site: Site): Plan {
  const { kind } = shapeOf(schema);
  const isWhole = kind === "list" || kind === "map" || kind === "object" || kind === "union";
  if (site.templates === "refused" || (isWhole && !mayComeFromData(schema))) return refuseTemplate(node, site);

  const template = compileLines([node], isWhole ? "json" : placeAt(site), site);
  if (!template) return FAILED;
  if (kind === "text" || kind === "any") return planOf(template.render, site);
  if (kind === "typed") return planOf(template.evaluate, site);
  const render = isWhole ? template.evaluate : template.render;
  return planOf(coercing(render, schema, isWhole ? vetterFor(site) : undefined), site);
}

/** The lines of a script are one template, since a quote or a tag may span them. */
export function compileShell(lines: ScalarNode[], site: Site): Plan {
  const template = compileLines(lines, "shell", site);
  if (!template) return FAILED;
  if (lines.some(({ text }) => hasMarkup(text))) return planOf(template.renderShell, site);
  return constant(template.renderShell(NO_SCOPE));
}

/** The key of a map's entry. */
export function compileKey(key: string, value: Node, site: Site): Plan {
  if (!isTemplate(key, site)) return constant(key);
  const node: ScalarNode = { kind: "scalar", value: key, text: key, offset: value.keyOffset ?? value.offset };
  if (site.templates === "refused") return refuseTemplate(node, site);
  const template = compileLines([node], site.keyPlace ?? "text", site);
  return template ? planOf(template.render, site) : FAILED;
}

function compileLines(lines: ScalarNode[], place: Place, site: Site): Template | undefined {
  const { problems, limits, variables, readings } = site.loading;
  const offsetInFile = (index: number): number => {
    let start = 0;
    for (const line of lines) {
      if (index <= start + line.text.length) return problems.offsetWithin(line, index - start);
      start += line.text.length + 1;
    }
    return lines[0]?.offset ?? 0;
  };
  try {
    const template = compileTemplate(lines.map(({ text }) => text).join("\n"), { place, variables, limits });
    site.usage.repeatable &&= template.repeatable;
    for (const { path, guarded, offset } of template.reads) {
      readings.push({ path, guarded, offset: () => offsetInFile(offset) });
      site.usage.names.add(path[0] ?? "");
    }
    // What `render()` expands is not known here, so it may well read the event.
    if (template.readsMore) site.usage.names.add("trigger");
    return template;
  } catch (error) {
    if (!(error instanceof TemplateError)) throw error;
    const {
      code,
      problem,
      fix = "Correct the template, or keep the text as it is with {% raw %}...{% endraw %}.",
    } = error;
    problems.add(offsetInFile(error.offset), { code, problem, fix });
    return undefined;
  }
}

function planOf(render: Render, { owner, path }: Site): Plan {
  return dynamic(namingErrors(render, owner, path));
}

function coercing(render: Render, schema: Schema, vet: Vetter | undefined): Render {
  return (scope) =>
    andThen(render(scope), (rendered) => {
      const value = coerce(rendered as Value, schema);
      vet?.(value, scope);
      return value;
    });
}

function refuseTemplate(node: ScalarNode, site: Site): Plan {
  site.loading.problems.add(node.offset, {
    code: "flow.template-not-allowed",
    problem: `${nameAt(site)} cannot be a template, because it must be known when the flow loads.`,
    fix: "Write the value out.",
  });
  return FAILED;
}

/** Tasks, scripts and the like are compiled from what the author wrote, and never from data. */
function mayComeFromData(schema: Schema): boolean {
  const compiled = ["task", "trigger", "condition", "inputs", "shell", "deferred", "rendered"];
  return !shapesWithin(schema).some(({ kind, templates }) => compiled.includes(kind) || templates === "refused");
}

type Vetter = (value: unknown, scope: Scope) => void;

/** A whole map or list of headers or file names from one template is refused for the same things as each one alone. */
function vetterFor(site: Site): Vetter | undefined {
  const checkerFor = (place: unknown): Template | undefined =>
    place === "header" || place === "file-name" ? compileTemplate("{{ value }}", { place }) : undefined;
  const keys = checkerFor(site.keyPlace);
  const values = checkerFor(site.place);
  return keys || values ? vetter(keys, values) : undefined;
}

/** These templates call no function, so they refuse a value at once and never by a promise. */
function vetter(keys: Template | undefined, values: Template | undefined): Vetter {
  return function vet(value, scope) {
    if (typeof value === "string") void values?.render(withNames(scope, { value }));
    if (isData(value)) for (const key of Object.keys(value)) void keys?.render(withNames(scope, { value: key }));
    if (isData(value) || Array.isArray(value)) for (const item of Object.values(value)) vet(item, scope);
  };
}
