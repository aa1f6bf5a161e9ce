import { z } from "zod";
import { toJson } from "../../model/json.ts";
import { nearestName, suggestFrom } from "../../model/suggest.ts";
import { isData, type Value } from "../../model/value.ts";
import type { Config, Rendered } from "../compiled.ts";
import { respell } from "../respell.ts";
import { unsupportedType } from "../unsupported.ts";
import {
  childOf,
  isNull,
  type ListNode,
  type MapNode,
  type Node,
  nearestNode,
  type ScalarNode,
  textOf,
  toNode,
  toValue,
} from "../yaml/nodes.ts";
import { coerce, fromJsonText, keepsNull, optionFor } from "./coerce.ts";
import { type Explanation, explainFailure, mismatch, quote } from "./explain.ts";
import {
  combine,
  constant,
  deferredPlan,
  FAILED,
  mapPlan,
  objectPlan,
  type Plan,
  parsingPlan,
  renderOf,
} from "./plan.ts";
import { choicesOf, fieldOf, isRequired, nameOf, type Schema, type Shape, shapeOf } from "./shape.ts";
import { below, nameAt, newUsage, type Site } from "./site.ts";
import { compileKey, compileShell, compileTemplated, isTemplate, placeAt } from "./templates.ts";

type ShapeOf<Kind extends Shape["kind"]> = Extract<Shape, { kind: Kind }>;

/** A value with its plan for what zod is to parse. */
interface Part {
  plan: Plan;
  node: Node;
  schema: Schema;
  site: Site;
}

export interface CompiledConfig<T> {
  /** Undefined when a key has errors. */
  rendered: Rendered<T> | undefined;
  /** The keys that are free of templates and of errors, parsed. */
  constants: Partial<T>;
}

/**
 * Walks an object's schema beside its YAML. Constant keys are parsed now, and the others each time they are rendered.
 * `otherKeys` are those that another schema takes from the same map; they only serve as suggestions.
 */
export function compileConfig<Keys extends z.ZodObject>(
  node: MapNode,
  schema: Keys,
  site: Site,
  otherKeys: readonly string[] = [],
): CompiledConfig<z.output<Keys>> {
  const defaults = parsedDefaultsOf(schema);
  const constants = { ...defaults };
  const plans = new Map<string, Plan>();
  for (const [key, part] of compileFields(node, shapeOf(schema) as ShapeOf<"object">, site, { otherKeys, defaults })) {
    const plan = parsed(part);
    plans.set(key, plan);
    if (plan.kind === "constant" && !node.entries.has(key)) defaults[key] = plan.value;
  }

  let plan = objectPlan(plans, constants);
  const refinements = schema.def.checks as z.core.$ZodCheck<unknown>[] | undefined;
  if (refinements?.length) plan = parsed({ plan, node, schema: z.unknown().check(...refinements), site });

  const rendered = plan.kind === "failed" ? undefined : { render: renderOf(plan), repeatable: site.usage.repeatable };
  return { rendered, constants } as CompiledConfig<z.output<Keys>>;
}

const parsedDefaults = new WeakMap<Schema, Config>();

/** Most keys of most tasks are left out, and a constant default is the same for all of them. */
function parsedDefaultsOf(schema: Schema): Config {
  if (!parsedDefaults.has(schema)) parsedDefaults.set(schema, {});
  return parsedDefaults.get(schema) as Config;
}

/** One value on its own, parsed. */
export function compileParsed(node: Node, schema: Schema, site: Site): Plan {
  return parsed(partOf(node, schema, site));
}

function parsed({ plan, node, schema, site }: Part): Plan {
  if (plan.kind === "failed") return plan;
  if (plan.kind === "dynamic") return parsingPlan(plan.render, schema, site.owner, site.path);
  if (typeof plan.value === shapeOf(schema).bare) return plan;
  const result = schema.safeParse(plan.value, ONE_OFF);
  if (result.success) return constant(result.data);
  for (const fault of explainFailure(schema, plan.value)) refuse(node, site, fault);
  return FAILED;
}

export function refuse(
  node: Node,
  site: Site,
  { path = [], problem, fix }: Omit<Explanation, "path"> & Partial<Explanation>,
): Plan {
  const name = nameAt({ owner: site.owner, path: [...site.path, ...path] });
  site.loading.problems.add(nearestNode(node, path).offset, {
    code: "flow.bad-value",
    problem: `${name} ${problem}`,
    fix,
  });
  return FAILED;
}

function partOf(node: Node, schema: Schema, site: Site): Part {
  return { plan: compileValue(node, schema, site), node, schema, site };
}

/** Parts that zod will not see at load, because a sibling is a template or at fault, are checked one by one. */
function checkedPlans(parts: Part[]): Plan[] {
  if (parts.every(({ plan }) => plan.kind === "constant")) return parts.map(({ plan }) => plan);
  return parts.map((part) => (part.plan.kind === "constant" && parsed(part) === FAILED ? FAILED : part.plan));
}

function compileValue(node: Node, schema: Schema, outer: Site): Plan {
  const shape = shapeOf(schema);
  const site = withRoles(outer, shape);
  switch (shape.kind) {
    case "task":
    case "trigger":
    case "condition":
    case "inputs":
      return site.loading.build(shape.kind, node, site);
    case "shell":
      return compileScript(node, site);
    case "deferred":
      return deferredPlan(compileParsed(node, shape.inner, site));
    case "rendered":
      return compileRendered(node, shape.inner, site);
    default:
      if (node.kind === "scalar") return compileScalar(node, schema, site);
      if (node.kind === "list") return compileList(node, schema, site);
      return compileMap(
        shape.spelledAs ? respell(node, { kind: shape.spelledAs }, site.loading.problems) : node,
        schema,
        site,
      );
  }
}

function withRoles(site: Site, { place, keyPlace, templates }: Shape): Site {
  if (!place && !templates) return site;
  return {
    ...site,
    place: place ?? site.place,
    keyPlace: keyPlace ?? site.keyPlace,
    templates: templates ?? site.templates,
  };
}

function compileScalar(node: ScalarNode, schema: Schema, site: Site): Plan {
  const shape = shapeOf(schema);
  if (isTemplate(node.value, site)) {
    // Where text is allowed, a template gives text, even if it looks like JSON.
    const option = shape.kind === "union" ? shape.options.find(takesText) : undefined;
    if (option) return compileValue(node, option, site);
    // JSON text with templates in its strings is compiled as the list or map that it spells.
    const spelt = takesText(schema) ? undefined : fromJsonText(node.text);
    const isSpelt = Array.isArray(spelt) || isData(spelt);
    return isSpelt ? compileValue(toNode(spelt, node.offset), schema, site) : compileTemplated(node, schema, site);
  }
  if (shape.kind === "union") return compileOption(node, shape, site) ?? constant(node.value);
  if (shape.kind === "text" && node.value !== null) return constant(node.text);
  return constant(coerce(node.value, schema));
}

function compileOption(node: Node, union: ShapeOf<"union">, site: Site): Plan | undefined {
  const option = optionFor(toValue(node), union);
  return option && compileValue(node, option, site);
}

function compileList(node: ListNode, schema: Schema, site: Site): Plan {
  const shape = shapeOf(schema);
  if (shape.kind !== "list" && !takesAnything(shape)) return compileOther(node, schema, site);
  const itemSchema = shape.kind === "list" ? shape.item : schema;
  const parts = node.items.map((item, index) => partOf(item, itemSchema, below(site, index)));
  return combine(checkedPlans(parts), asIs);
}

function compileMap(written: MapNode, schema: Schema, site: Site): Plan {
  const shape = shapeOf(schema);
  if (shape.kind === "map") return compileEntries(written, shape.value, site);
  if (takesAnything(shape)) return compileEntries(written, schema, site);
  if (shape.kind === "union" && shape.discriminator) {
    return compileOption(written, shape, site) ?? refuseDiscriminator(written, schema, shape.discriminator, site);
  }
  if (shape.kind !== "object") return compileOther(written, schema, site);

  const namesType = choicesOf(schema, "type").some((type) => String(type).includes("."));
  const node = namesType ? site.loading.prepare(written, (key) => key in shape.fields) : written;
  const parts = compileFields(node, shape, site);
  const plans = checkedPlans([...parts.values()]);
  return objectPlan(new Map([...parts.keys()].map((key, index) => [key, plans[index] ?? FAILED])));
}

/** A list or a map where the schema is neither. */
function compileOther(node: Node, schema: Schema, site: Site): Plan {
  const shape = shapeOf(schema);
  const option = shape.kind === "union" ? compileOption(node, shape, site) : undefined;
  if (option) return option;
  // Each string is rendered as plain text first, so writing the JSON is what escapes it.
  if (shape.kind === "text" && placeAt(site) === "json")
    return mapPlan(compileValue(node, ANYTHING, { ...site, place: "text" }), toJson);
  return refuse(node, site, mismatch(shape.kind === "text" ? "string" : nameOf(schema), toValue(node)));
}

function compileEntries(node: MapNode, valueSchema: Schema, site: Site): Plan {
  const entries = [...node.entries].filter(([, child]) => !isNull(child) || keepsNull(shapeOf(valueSchema)));
  const keys = entries.map(([key, child]) => compileKey(key, child, below(site, key)));
  const values = entries.map(([key, child]) => {
    return partOf(child, valueSchema, { ...below(site, key), entryKey: key, keyPlace: undefined });
  });
  return combine([...keys, ...checkedPlans(values)], zipEntries);
}

function compileFields(
  node: MapNode,
  { fields, rest, needed }: ShapeOf<"object">,
  site: Site,
  { otherKeys = [], defaults = {} }: { otherKeys?: readonly string[]; defaults?: Config } = {},
): Map<string, Part> {
  const parts = new Map<string, Part>();
  const misspelt = new Set<string | undefined>();
  for (const [key, child] of node.entries) {
    const schema = fieldOf(fields, key) ?? (key === "__proto__" ? undefined : rest);
    if (!schema) {
      misspelt.add(refuseKey(key, child, [...Object.keys(fields), ...otherKeys], site));
      parts.set(key, { plan: FAILED, node: child, schema: ANYTHING, site });
    } else if (!isNull(child) || keepsNull(shapeOf(schema))) {
      parts.set(key, partOf(child, schema, below(site, key)));
    }
  }
  for (const key of needed) {
    if (parts.has(key) || Object.hasOwn(defaults, key)) continue;
    const schema = fields[key] as Schema;
    const keySite = below(site, key);
    const plan = misspelt.has(key) ? FAILED : compileAbsent(node, schema, keySite);
    parts.set(key, { plan, node, schema, site: keySite });
  }
  return parts;
}

function compileAbsent(parent: Node, schema: Schema, outer: Site): Plan {
  const shape = shapeOf(schema);
  const site = withRoles(outer, shape);
  const { fallback } = shape;
  if (fallback && (fallback.written || isTemplate(fallback.value, site))) {
    return compileValue(toNode(fallback.value, parent.offset), schema, site);
  }
  if (shape.optional) return constant(undefined);
  if (shape.kind === "deferred" && !isRequired(schema)) {
    return deferredPlan(
      parsed({ plan: compileAbsent(parent, shape.inner, site), node: parent, schema: shape.inner, site }),
    );
  }
  const key = String(site.path.at(-1));
  site.loading.problems.add(childOf(parent, key)?.keyOffset ?? parent.offset, {
    code: "flow.missing-key",
    problem: `${nameAt({ owner: site.owner, path: site.path.slice(0, -1) })} needs a value for "${key}".`,
    fix: `Add "${key}" (${nameOf(schema)}). ${shape.description ?? ""}`.trim(),
  });
  return FAILED;
}

/** Gives the key that was probably meant. */
function refuseKey(key: string, node: Node, known: string[], site: Site): string | undefined {
  const { problems } = site.loading;
  if (problems.isFull) return undefined;
  problems.addAtKey(node, {
    code: "flow.unknown-key",
    problem: `${nameAt(site)} has no key "${key}".`,
    fix: suggestFrom(key, known),
  });
  return nearestName(key, known);
}

function refuseDiscriminator(node: MapNode, union: Schema, key: string, site: Site): Plan {
  const choices = choicesOf(union, key).map(String);
  const child = childOf(node, key);
  const written = textOf(child);
  if (!child || !written?.includes(".")) {
    const problem = written === undefined ? "is missing." : `cannot be ${quote(written)}.`;
    return refuse(node, site, { path: [key], problem, fix: suggestFrom(written ?? "", choices) });
  }
  site.loading.problems.add(child.offset, unsupportedType(written, choices));
  return FAILED;
}

function compileScript(node: Node, site: Site): Plan {
  const lines = node.kind === "list" ? node.items : [node];
  const stray = lines.find((line) => line.kind !== "scalar");
  if (!stray) return compileShell(lines as ScalarNode[], site);
  return refuse(stray, site, {
    problem: `holds ${quote(toValue(stray))} where a command should be.`,
    fix: 'YAML reads a line with ": " in it as a map. Put the whole command in quotes, or after "- |" on its own line.',
  });
}

function compileRendered(node: Node, inner: Schema, site: Site): Plan {
  const usage = newUsage();
  const plan = compileParsed(node, inner, { ...site, usage, templates: undefined });
  if (plan.kind === "failed") return plan;
  const written: Value = toValue(node);
  return constant({
    render: renderOf(plan),
    repeatable: usage.repeatable,
    isConstant: plan.kind === "constant",
    reads: usage.names,
    written,
  });
}

/** Code that zod generates for a schema pays off only over many more parses than loading makes. */
const ONE_OFF = { jitless: true };

const ANYTHING = z.unknown();

function takesAnything({ kind }: Shape): boolean {
  return kind === "any" || kind === "typed";
}

function takesText(schema: Schema): boolean {
  const shape = shapeOf(schema);
  return shape.kind === "text" || shape.kind === "shell" || takesAnything(shape);
}

function asIs(values: unknown[]): unknown[] {
  return values;
}

function zipEntries(keysThenValues: unknown[]): Config {
  const count = keysThenValues.length / 2;
  return Object.fromEntries(keysThenValues.slice(0, count).map((key, index) => [key, keysThenValues[count + index]]));
}
