import type { z } from "zod";
import { type FieldRole, roleOf } from "../../plugin/fields.ts";

export type Schema = z.ZodType;

/** What a schema wants written, with zod's wrappers peeled off. An object's `needed` keys are required or have a default. */
export type Form =
  | { kind: "text" | "boolean" | "bigint" | "any" | "nothing" }
  | { kind: "number"; integer: boolean }
  | { kind: "choice"; values: readonly unknown[] }
  | { kind: "list"; item: Schema }
  | { kind: "map"; value: Schema }
  | { kind: "object"; fields: Readonly<Record<string, Schema>>; rest: Schema | undefined; needed: readonly string[] }
  | { kind: "union"; options: readonly Schema[]; discriminator: string | undefined }
  | NonNullable<FieldRole["built"]>;

interface Traits extends Omit<FieldRole, "built"> {
  optional: boolean;
  nullable?: boolean;
  /** `written` when the value is in the form that an author writes, rather than already parsed. */
  fallback?: { value: unknown; written: boolean };
  description?: string;
  /** Every value of this JavaScript type parses as itself, so zod need not be asked. */
  bare: "string" | "boolean" | undefined;
}

/** The one reading of a zod schema that compiling, the docs and the editor's JSON Schema all share. */
export type Shape = Form & Traits;

const shapes = new WeakMap<Schema, Shape>();

export function shapeOf(schema: Schema): Shape {
  let shape = shapes.get(schema);
  if (!shape) {
    const { built, ...role } = roleOf(schema) ?? {};
    const { description } = schema;
    const optional = schema._zod.optin !== undefined;
    const form = built ? builtForm(built) : formOf(schema);
    shape = { ...form, ...role, ...(description && { description }), optional, bare: bareTypeOf(schema) };
    shapes.set(schema, shape);
  }
  return shape;
}

function bareTypeOf({ def }: Schema): Traits["bare"] {
  if (def.checks?.length || "format" in def) return undefined;
  if (def.type === "string" || def.type === "boolean") return def.type;
  const wraps = def.type === "optional" || def.type === "default";
  return wraps ? bareTypeOf((def as z.core.$ZodOptionalDef<Schema>).innerType) : undefined;
}

function builtForm(built: NonNullable<FieldRole["built"]>): Form & Partial<Traits> {
  return "inner" in built ? { ...built, description: shapeOf(built.inner).description } : built;
}

function formOf(schema: Schema): Form & Partial<Traits> {
  const { def } = (schema as unknown as z.core.$ZodTypes)._zod;
  const inner = (wrapped: z.core.$ZodType): Shape => shapeOf(wrapped as Schema);
  switch (def.type) {
    case "optional":
    case "nonoptional":
    case "readonly":
    case "catch":
      return inner(def.innerType);
    case "nullable":
      return { ...inner(def.innerType), nullable: true };
    case "default":
    case "prefault":
      return { ...inner(def.innerType), fallback: { value: def.defaultValue, written: def.type === "prefault" } };
    case "pipe":
      return inner(def.in._zod.def.type === "transform" ? def.out : def.in);
    case "lazy":
      return inner(def.getter());
    case "string":
    case "template_literal":
      return { kind: "text" };
    case "number":
      return { kind: "number", integer: (schema as z.ZodNumber).isInt };
    case "boolean":
    case "bigint":
      return { kind: def.type };
    case "null":
      return { kind: "nothing", nullable: true };
    case "enum":
    case "literal":
      return { kind: "choice", values: [...(schema._zod.values ?? [])] };
    case "array":
      return { kind: "list", item: def.element as Schema };
    case "record":
      return { kind: "map", value: def.valueType as Schema };
    case "object": {
      const rest = def.catchall?._zod.def.type === "never" ? undefined : (def.catchall as Schema | undefined);
      const fields = def.shape as Record<string, Schema>;
      const needed = Object.keys(fields).filter((key) => !isPlainOptional(fields[key] as Schema));
      return { kind: "object", fields, rest, needed };
    }
    case "union":
      return {
        kind: "union",
        options: def.options as Schema[],
        discriminator: (def as { discriminator?: string }).discriminator,
      };
    default:
      return { kind: "any" };
  }
}

/** Leaving it out needs no parsing. It looks no deeper than the wrappers, since a schema may hold itself. */
function isPlainOptional({ def }: Schema): boolean {
  return def.type === "optional" && (def as z.core.$ZodOptionalDef<Schema>).innerType._zod.optin === undefined;
}

export function fieldOf(fields: Readonly<Record<string, Schema>>, key: string): Schema | undefined {
  return Object.hasOwn(fields, key) ? fields[key] : undefined;
}

/** A deferred key may be left out when what it defers may. */
export function isRequired(schema: Schema): boolean {
  const shape = shapeOf(schema);
  return !shape.optional && (!("inner" in shape) || isRequired(shape.inner));
}

/** The values that one key of an object takes, such as the `type` that picks it out of a union. */
export function choicesOf(option: Schema, key: string): readonly unknown[] {
  const shape = shapeOf(option);
  if (shape.kind === "union") return shape.options.flatMap((nested) => choicesOf(nested, key));
  const field = shape.kind === "object" ? fieldOf(shape.fields, key) : undefined;
  const fieldShape = field && shapeOf(field);
  return fieldShape?.kind === "choice" ? fieldShape.values : [];
}

/** The schema itself and all that can be reached from it, each once. */
export function shapesWithin(schema: Schema, seen = new Set<Schema>()): Shape[] {
  if (seen.has(schema)) return [];
  seen.add(schema);
  const shape = shapeOf(schema);
  return [shape, ...partsOf(shape).flatMap((part) => shapesWithin(part, seen))];
}

function partsOf(shape: Shape): readonly Schema[] {
  if (shape.kind === "list") return [shape.item];
  if (shape.kind === "map") return [shape.value];
  if (shape.kind === "object") return Object.values(shape.fields);
  if (shape.kind === "union") return shape.options;
  return "inner" in shape ? [shape.inner] : [];
}

/** In a few words, for messages and the docs: `list of text`, `duration`. */
export function nameOf(schema: Schema, depth = 0): string {
  const shape = shapeOf(schema);
  if (shape.format) return shape.format;
  const holding = (container: string, part: Schema): string =>
    depth > 0 ? container : `${container} of ${nameOf(part, depth + 1)}`;
  switch (shape.kind) {
    case "number":
      return shape.integer ? "integer" : "number";
    case "choice":
      return shape.values.join(", ");
    case "list":
      return holding("list", shape.item);
    case "map":
      return holding("map", shape.value);
    case "union":
      return [...new Set(shape.options.map((option) => nameOf(option, depth)))].join(" or ");
    case "deferred":
    case "rendered":
      return nameOf(shape.inner, depth);
    default:
      return PLAIN_NAMES[shape.kind];
  }
}

const PLAIN_NAMES = {
  text: "text",
  boolean: "true or false",
  bigint: "integer",
  any: "any value",
  typed: "any value",
  nothing: "null",
  object: "map",
  shell: "text or list of text",
  task: "task",
  trigger: "trigger",
  condition: "condition",
  inputs: "list of inputs",
};
