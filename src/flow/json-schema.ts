import type { z } from "zod";
import type { AnyDefinition, Catalogue } from "../plugin/catalogue.ts";
import { isRequired, type Schema, type Shape, shapeOf } from "./config/shape.ts";
import { inputDeclarations } from "./inputs/declarations.ts";
import { flowKeys } from "./keys/flow.ts";
import { commonKeysOf, type Kind, kindOf } from "./kinds.ts";
import { TYPE_PREFIX } from "./spellings.ts";

type JsonSchema = Record<string, unknown>;

const TEMPLATE = { type: "string", pattern: "\\{[{%]", description: "A template." };
const SCALAR = { type: ["string", "number", "boolean"] };

/**
 * For completion and hints in an editor. It offers only current spellings and forbids no other key, because other
 * spellings and `pluginDefaults` are beyond it: `loadFlow` has the last word.
 */
export function flowJsonSchema(catalogue: Catalogue): JsonSchema {
  const definitions = [...catalogue.values()];
  const ofKind = (kind: Kind): AnyDefinition[] => definitions.filter((definition) => kindOf(definition) === kind);
  return {
    $schema: "http://json-schema.org/draft-07/schema#",
    title: "Tripline flow",
    ...convert(flowKeys, false),
    required: requiredKeys(flowKeys),
    definitions: {
      task: choiceOfTypes(ofKind("task"), ["id", "type"]),
      trigger: choiceOfTypes(ofKind("trigger"), ["id", "type"]),
      condition: choiceOfTypes(ofKind("condition"), ["type"]),
      inputs: convert(inputDeclarations, false),
      ...Object.fromEntries(definitions.map((definition) => [definition.type, schemaOfType(definition)])),
    },
  };
}

function choiceOfTypes(definitions: AnyDefinition[], required: string[]): JsonSchema {
  const offered = definitions.map(({ type, summary }) => ({ const: type, description: summary }));
  return {
    type: "object",
    required,
    properties: { type: { anyOf: [...offered, { type: "string" }] } },
    allOf: definitions.map(({ type }) => {
      return when("type", [type, TYPE_PREFIX + type], { $ref: `#/definitions/${type}` });
    }),
  };
}

function when(key: string, values: readonly unknown[], consequence: JsonSchema): JsonSchema {
  // biome-ignore lint/suspicious/noThenProperty: this is JSON Schema's keyword.
  return { if: { properties: { [key]: { enum: values } }, required: [key] }, then: consequence };
}

function schemaOfType(definition: AnyDefinition): JsonSchema {
  const common = propertiesOf(commonKeysOf(definition).shape, false);
  return {
    type: "object",
    description: definition.summary,
    properties: { ...common, ...propertiesOf(definition.config.shape, true) },
  };
}

function requiredKeys({ shape }: z.ZodObject): string[] {
  return Object.keys(shape).filter((key) => isRequired(shape[key]));
}

function propertiesOf(fields: Readonly<Record<string, Schema>>, templates: boolean, within: Schema[] = []): JsonSchema {
  return Object.fromEntries(Object.entries(fields).map(([key, field]) => [key, convert(field, templates, within)]));
}

function convert(schema: Schema, inheritsTemplates: boolean, within: Schema[] = []): JsonSchema {
  // A schema that holds itself, such as that of any JSON value.
  if (within.includes(schema)) return {};
  const shape = shapeOf(schema);
  const templates = shape.kind === "rendered" || (inheritsTemplates && !shape.templates);
  const form = convertForm(shape, templates, [...within, schema]);
  const needsTemplate =
    templates && ["number", "bigint", "boolean", "choice", "list", "map", "object"].includes(shape.kind);
  const described = { description: shape.description, default: shape.fallback?.value };
  if (needsTemplate) return { anyOf: [form, TEMPLATE], ...described };
  return "$ref" in form ? { allOf: [form], ...described } : { ...form, ...described };
}

function convertForm(shape: Shape, templates: boolean, within: Schema[]): JsonSchema {
  const part = (schema: Schema): JsonSchema => convert(schema, templates, within);
  switch (shape.kind) {
    case "text":
      return shape.place ? {} : SCALAR;
    case "number":
      return { type: shape.integer ? "integer" : "number" };
    case "bigint":
      return { type: "integer" };
    case "boolean":
      return { type: "boolean" };
    case "nothing":
      return { type: "null" };
    case "choice":
      return { anyOf: [{ enum: shape.values }, { type: "string" }] };
    case "list":
      return { type: "array", items: part(shape.item) };
    case "map":
      return { type: "object", additionalProperties: part(shape.value) };
    case "object":
      return { type: "object", properties: propertiesOf(shape.fields, templates, within) };
    case "union":
      return { anyOf: shape.options.map(part) };
    case "deferred":
    case "rendered":
      return part(shape.inner);
    case "shell":
      return { anyOf: [SCALAR, { type: "array", items: SCALAR }] };
    case "task":
    case "trigger":
    case "condition":
    case "inputs":
      return { $ref: `#/definitions/${shape.kind}` };
    default:
      return {};
  }
}
