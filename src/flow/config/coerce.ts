import { printValue } from "../../expression/index.ts";
import { DECIMAL, parseJson } from "../../model/json.ts";
import { type Data, isData, type Value, WholeDecimal } from "../../model/value.ts";
import { currentType } from "../respell.ts";
import { choicesOf, fieldOf, type Schema, type Shape, shapeOf } from "./shape.ts";

type Union = Extract<Shape, { kind: "union" }>;

/**
 * Brings a value from YAML or from a template into the JavaScript type that its schema parses.
 * One that does not fit is returned as it is, for zod to refuse.
 */
export function coerce(value: Value | undefined, schema: Schema): unknown {
  const shape = shapeOf(schema);
  if (value === undefined || value === null) return keepsNull(shape) ? value : undefined;
  switch (shape.kind) {
    case "text":
      return printValue(value);
    case "number":
      if (value instanceof WholeDecimal) return value.value;
      return fromText(value, (text) => (DECIMAL.test(text) ? Number(text) : undefined));
    case "bigint":
      return /^[+-]?\d+$/.test(String(value).trim()) ? BigInt(String(value)) : value;
    case "boolean":
      return fromText(value, parseBoolean);
    case "choice":
      return matchChoice(value, shape.values) ?? fromText(value, () => undefined);
    case "list": {
      const list = fromJsonText(value);
      return Array.isArray(list) ? list.map((item) => coerce(item, shape.item)) : value;
    }
    case "map":
      return coerceEntries(value, () => shape.value);
    case "object":
      return coerceEntries(value, (key) => fieldOf(shape.fields, key) ?? shape.rest);
    case "union": {
      const option = optionFor(value, shape);
      return option ? coerce(value, option) : value;
    }
    default:
      return value;
  }
}

/** Elsewhere a key with no value counts as left out. */
export function keepsNull(shape: Shape): boolean {
  if (shape.kind === "union" && shape.options.some((option) => keepsNull(shapeOf(option)))) return true;
  return shape.nullable === true || shape.kind === "any" || shape.kind === "typed";
}

export function parseBoolean(text: string): boolean | undefined {
  const word = text.toLowerCase();
  return word === "true" || word === "false" ? word === "true" : undefined;
}

/** A template that gave nothing leaves the key out. */
function fromText(value: Value, parse: (text: string) => unknown): unknown {
  if (typeof value !== "string") return value;
  const text = value.trim();
  return text === "" ? undefined : (parse(text) ?? value);
}

export function fromJsonText(value: Value): Value {
  if (typeof value !== "string") return value;
  try {
    return parseJson(value);
  } catch {
    return value;
  }
}

function coerceEntries(value: Value, schemaOf: (key: string) => Schema | undefined): unknown {
  const map = fromJsonText(value);
  if (!isData(map)) return value;
  const entries = Object.entries(map).map(([key, child]) => {
    const schema = schemaOf(key);
    return [key, schema ? coerce(child, schema) : child];
  });
  return Object.fromEntries(entries.filter(([, child]) => child !== undefined));
}

export function matchChoice(value: Value | undefined, choices: readonly unknown[]): unknown {
  if (choices.includes(value)) return value;
  if (typeof value === "object" || value === undefined) return undefined;
  const wanted = currentType(String(value).trim()).toLowerCase();
  return choices.find((choice) => currentType(String(choice)).toLowerCase() === wanted);
}

/** The option that the author meant, even when the value has faults that this option should then explain. */
export function optionFor(value: Value, union: Union): Schema | undefined {
  const { options, discriminator } = union;
  if (discriminator) {
    const map = fromJsonText(value);
    if (!isData(map)) return undefined;
    const given = map[discriminator] ?? undefined;
    return options.find((option) => {
      const choices = choicesOf(option, discriminator);
      return given === undefined ? mayOmit(option, discriminator) : matchChoice(given, choices) !== undefined;
    });
  }
  const natural = options.filter((option) => takes(shapeOf(option), value));
  if (isData(value)) natural.sort((a, b) => strangers(value, shapeOf(a)) - strangers(value, shapeOf(b)));
  const candidates = typeof value === "object" && natural.length > 0 ? natural : [...natural, ...options];
  if (candidates.length === 1) return candidates[0];
  return candidates.find((option) => option.safeParse(coerce(value, option)).success) ?? natural[0];
}

function mayOmit(option: Schema, key: string): boolean {
  const shape = shapeOf(option);
  const field = shape.kind === "object" ? fieldOf(shape.fields, key) : undefined;
  return field !== undefined && shapeOf(field).optional;
}

function takes(shape: Shape, value: Value): boolean {
  switch (shape.kind) {
    case "text":
      return typeof value === "string";
    case "choice":
      return typeof value === typeof shape.values[0];
    case "number":
      return typeof value === "number" || value instanceof WholeDecimal;
    case "boolean":
    case "bigint":
      return typeof value === shape.kind;
    case "nothing":
      return value === null;
    case "list":
    case "inputs":
      return Array.isArray(value);
    case "map":
    case "object":
    case "task":
    case "trigger":
    case "condition":
      return isData(value);
    case "union":
      return shape.options.some((option) => takes(shapeOf(option), value));
    case "deferred":
    case "rendered":
      return takes(shapeOf(shape.inner), value);
    default:
      return true;
  }
}

/** How many of the map's keys this option does not know. */
function strangers(map: Data, shape: Shape): number {
  if (shape.kind !== "object" || shape.rest) return 0;
  return Object.keys(map).filter((key) => !fieldOf(shape.fields, key)).length;
}
