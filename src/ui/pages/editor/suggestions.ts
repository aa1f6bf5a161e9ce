import { parseDocument } from "yaml";

/** As much of JSON Schema as the flow's schema uses. */
export interface Schema {
  $ref?: string;
  description?: string;
  type?: string | string[];
  const?: unknown;
  enum?: unknown[];
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  items?: Schema;
  anyOf?: Schema[];
  allOf?: Schema[];
  if?: Schema;
  then?: Schema;
  definitions?: Record<string, Schema>;
}

export interface Suggestion {
  label: string;
  info: string | undefined;
  isKey: boolean;
}

type Data = Record<string, unknown>;

/** Stands in for the word being typed, so that the YAML parser can say where it is. */
const CURSOR = "tripline_cursor";

function isCollection(value: unknown): value is Data {
  return typeof value === "object" && value !== null;
}

/** The parser makes what it can of half-typed text, and gives up only on an alias with no anchor. */
function readLoosely(text: string): unknown {
  try {
    return parseDocument(text).toJS();
  } catch {
    return undefined;
  }
}

function pathToCursor(value: unknown): string[] | undefined {
  if (value === CURSOR) return [];
  if (!isCollection(value)) return undefined;
  if (CURSOR in value) return [];
  for (const [key, child] of Object.entries(value)) {
    const below = pathToCursor(child);
    if (below) return [key, ...below];
  }
  return undefined;
}

function holds({ properties = {} }: Schema, value: unknown): boolean {
  return Object.entries(properties).every(([key, rule]) => isCollection(value) && rule.enum?.includes(value[key]));
}

/** A schema with all those that it refers to and that apply to this value. */
function expand(schema: Schema | undefined, value: unknown, root: Schema): Schema[] {
  if (!schema) return [];
  const referred = schema.$ref ? root.definitions?.[schema.$ref.replace("#/definitions/", "")] : undefined;
  const consequence = schema.if && holds(schema.if, value) ? schema.then : undefined;
  const others = [referred, consequence, ...(schema.allOf ?? []), ...(schema.anyOf ?? [])];
  return [schema, ...others.flatMap((other) => expand(other, value, root))];
}

function keysOf(schemas: Schema[], present: unknown): Suggestion[] {
  return schemas
    .flatMap(({ properties = {} }) => Object.entries(properties))
    .filter(([key]) => !(isCollection(present) && key in present))
    .map(([label, { description }]) => ({ label, info: description, isKey: true }));
}

function valuesOf(schemas: Schema[]): Suggestion[] {
  return schemas.flatMap((schema) => {
    const values = schema.type === "boolean" ? [true, false] : (schema.enum ?? [schema.const ?? []].flat());
    return values.map((value) => ({ label: String(value), info: schema.description, isKey: false }));
  });
}

/** What may stand between `before` and `after`, the text on either side of the word being typed. */
export function suggest(root: Schema, before: string, after: string): Suggestion[] {
  const isKey = /(^|\n)[ -]*$/.test(before);
  const colon = isKey && !after.startsWith(":") ? ": " : "";
  let value = readLoosely(before + CURSOR + colon + after);
  const path = pathToCursor(value);
  if (!path) return [];

  let schemas = expand(root, value, root);
  for (const key of path) {
    const isList = Array.isArray(value);
    value = (value as Data)[key];
    const below = schemas.map((schema) =>
      isList ? schema.items : (schema.properties?.[key] ?? schema.additionalProperties),
    );
    schemas = below.flatMap((schema) => expand(schema, value, root));
  }
  // An item of a list may be a mapping or a plain value.
  const found = [...(isKey ? keysOf(schemas, value) : []), ...valuesOf(schemas)];
  return [...new Map(found.map((suggestion) => [suggestion.label, suggestion])).values()];
}
