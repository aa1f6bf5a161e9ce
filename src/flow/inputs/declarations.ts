import { z } from "zod";
import { DEFAULT_LIMITS } from "../../model/limits.ts";
import { wholeMatcher } from "../../model/patterns.ts";
import { describeError } from "../../model/problem.ts";
import { suggestFrom } from "../../model/suggest.ts";
import type { Value } from "../../model/value.ts";
import { placed, typedValue, verbatim, withRole } from "../../plugin/fields.ts";
import { identifier, type RenderedKey, rendered, truthy } from "../keys/fields.ts";
import { MOST_PROBLEMS } from "../problems.ts";
import { groupsOf } from "./dotted.ts";
import { INPUT_TYPES, type InputType, parseValue, type Rules } from "./types.ts";

export interface InputDeclaration extends Omit<Rules, "limits" | "choices"> {
  id: string;
  type: InputType;
  required: boolean;
  defaults?: RenderedKey<Value>;
  dependsOn?: { inputs: string[]; condition?: RenderedKey<boolean> };
  validator?: string;
  values?: string[];
  expression?: RenderedKey<string[]>;
  allowCustomValue?: boolean;
  autoSelectFirst?: boolean;
}

export interface OutputDeclaration {
  id: string;
  type: InputType;
  required: boolean;
  value: RenderedKey<Value>;
}

const STRUCTURED: InputType[] = ["JSON", "ARRAY", "MULTISELECT"];

/** Text for a structured type is JSON, so the values in it are escaped. A scalar is text, so `3.10` keeps its zero. */
const jsonValue = anyValue(placed("json", z.string()), typedValue());
const textValue = anyValue(z.string(), z.array(typedValue()), z.record(z.string(), typedValue()));

function anyValue(...forms: z.ZodType<Value>[]): z.ZodType<RenderedKey<Value>> {
  return rendered(withRole(z.union(forms), { format: "any value" }));
}

const naming = {
  id: identifier(/^(?!.*\.__proto__)[a-zA-Z0-9][\w.-]*$/, 'letters, digits, ".", "_" and "-"', 256).describe(
    "Its name. A dotted id such as `db.host` is read as `inputs.db.host`.",
  ),
  displayName: verbatim(z.string()).optional().describe("Shown in place of the id."),
  description: verbatim(z.string()).optional().describe("Free text."),
};

const common = z.strictObject({
  ...naming,
  required: z.boolean().default(true).describe("When false, an input with no value is null."),
  prefill: verbatim(z.unknown()).optional().describe("Filled into the form. It never supplies a value by itself."),
  dependsOn: z
    .strictObject({
      inputs: z.array(z.string()).default([]).describe("This input is off when one of these is off."),
      condition: rendered(truthy())
        .optional()
        .describe("This input is off unless it holds. It can read the inputs listed."),
    })
    .optional()
    .describe("An input that is off is not required, and is null."),
});

function input(type: InputType, summary: string, rules: z.ZodRawShape = {}): z.ZodObject {
  const defaults = (STRUCTURED.includes(type) ? jsonValue : textValue)
    .optional()
    .describe("Used when no value is given. It may hold a template.");
  return common.extend({ type: z.literal(type).describe(summary), defaults, ...rules });
}

/** Text that `check` does not throw on. */
function checkedText(check: (text: string) => unknown): z.ZodString {
  return z.string().superRefine((text, context) => {
    try {
      check(text);
    } catch (error) {
      context.addIssue(describeError(error));
    }
  });
}

function bounds(lower: string, upper: string, bound: z.ZodType): z.ZodRawShape {
  return {
    [lower]: bound.optional().describe("The lowest value allowed."),
    [upper]: bound.optional().describe("The highest value allowed."),
  };
}

const textOfType = (type: InputType): z.ZodString =>
  checkedText((text) => parseValue(type, text, { limits: DEFAULT_LIMITS }));

function checkPattern(pattern: string): void {
  try {
    wholeMatcher(pattern);
  } catch (error) {
    throw new Error(`It is not a regular expression: ${describeError(error)}.`);
  }
}

const validator = verbatim(checkedText(checkPattern))
  .optional()
  .describe("A regular expression, in Java's syntax, that the whole value must match.");

const itemType = z
  .enum(INPUT_TYPES.filter((type) => !["ARRAY", "MULTISELECT", "SELECT", "SECRET"].includes(type)))
  .optional()
  .describe("The type of each item.");

const choices = {
  values: verbatim(z.array(z.string())).optional().describe("What may be chosen."),
  expression: rendered(z.array(z.string()))
    .optional()
    .describe("A template that gives the values, in place of `values`."),
  allowCustomValue: z.boolean().default(false).describe("Any other value is taken too."),
  autoSelectFirst: z.boolean().default(false).describe("The first of the values is the default."),
};

const inputDeclaration = z.discriminatedUnion("type", [
  input("STRING", "Text.", { validator }),
  input("INT", "A 32-bit integer.", bounds("min", "max", z.int())),
  input("FLOAT", "A decimal number.", bounds("min", "max", z.number())),
  input("BOOL", "`true` or `false`, in any letter case."),
  input("SELECT", "One of a list of values. An optional one takes any value.", {
    ...choices,
    isRadio: z.boolean().default(false).describe("A hint for the form."),
  }),
  input("MULTISELECT", "Several of a list of values, as a list or JSON text.", { ...choices, itemType }),
  input("ARRAY", "A list, or JSON text that holds one.", { itemType }),
  input(
    "DATETIME",
    "A date and time with `Z` or an offset. Kept in UTC.",
    bounds("after", "before", textOfType("DATETIME")),
  ),
  input("DATE", "A day, such as `2031-03-09` or `9 March 2031`.", bounds("after", "before", textOfType("DATE"))),
  input("TIME", "A time of day, such as `17:04:05` or `5pm`.", bounds("after", "before", textOfType("TIME"))),
  input("DURATION", "An ISO duration, such as `PT5M`.", bounds("min", "max", textOfType("DURATION"))),
  input("JSON", "Any value, or JSON text that is parsed."),
  input("YAML", "Any value, or YAML text that is parsed."),
  input("URI", "An address with its scheme."),
  input("FILE", "An upload, or the URI of a stored file. Templates see the URI."),
  input("SECRET", "Text that is stored encrypted and masked in logs.", { validator }),
  input("EMAIL", "An email address."),
]) as unknown as z.ZodType<InputDeclaration>;

function output(types: InputType[], value: typeof jsonValue): z.ZodObject {
  return z.strictObject({
    ...naming,
    type: z.enum(types).describe("The value is parsed as an input of this type is."),
    value: value.describe("A template."),
    required: z.boolean().default(true).describe("When false, a value that is empty or cannot be rendered is null."),
  });
}

const outputDeclaration = z.discriminatedUnion("type", [
  output(
    INPUT_TYPES.filter((type) => !STRUCTURED.includes(type)),
    textValue,
  ),
  output(STRUCTURED, jsonValue),
]) as unknown as z.ZodType<OutputDeclaration>;

export const inputDeclarations: z.ZodType<InputDeclaration[]> = z
  .array(withRole(inputDeclaration, { spelledAs: "input" }))
  .superRefine(checkIds)
  .superRefine(checkDependencies);

export const outputDeclarations: z.ZodType<OutputDeclaration[]> = z
  .array(withRole(outputDeclaration, { spelledAs: "input" }))
  .superRefine(checkIds);

function checkIds(declared: { id: string }[], context: z.RefinementCtx): void {
  const ids = new Set(declared.map(({ id }) => id));
  const seen = new Set<string>();
  declared.forEach(({ id }, index) => {
    const refuse = (message: string): void => context.addIssue({ code: "custom", path: [index, "id"], message });
    const group = groupsOf(id).find((start) => ids.has(start));
    if (seen.has(id)) refuse(`"${id}" is used twice. Give each an id of its own.`);
    if (group) refuse(`"${id}" would be a part of "${group}", which has a value itself. Rename one of them.`);
    seen.add(id);
  });
}

function checkDependencies(declared: InputDeclaration[], context: z.RefinementCtx): void {
  const ids = new Set(declared.map(({ id }) => id));
  const ordered = new Set(inDependencyOrder(declared));
  declared.forEach((input, index) => {
    if (context.issues.length >= MOST_PROBLEMS) return;
    const refuse = (message: string): void =>
      context.addIssue({ code: "custom", path: [index, "dependsOn", "inputs"], message });
    const unknown = input.dependsOn?.inputs.find((id) => !ids.has(id));
    if (unknown) refuse(`No input has the id "${unknown}". ${suggestFrom(unknown, [...ids])}`);
    else if (!ordered.has(input))
      refuse(`"${input.id}" depends on inputs that depend on each other. Break the circle.`);
  });
}

/** As written, except that each comes after those it depends on. Any that wait on a circle are left out. */
export function inDependencyOrder(declared: readonly InputDeclaration[]): InputDeclaration[] {
  const ordered: InputDeclaration[] = [];
  const waitingFor = new Map(declared.map(({ id }): [string, InputDeclaration[]] => [id, []]));
  for (const next of declared) {
    const ready = [next];
    for (const input of ready) {
      const blocker = input.dependsOn?.inputs.find((id) => waitingFor.has(id));
      if (blocker !== undefined) {
        waitingFor.get(blocker)?.push(input);
        continue;
      }
      ordered.push(input);
      ready.push(...(waitingFor.get(input.id) ?? []));
      waitingFor.delete(input.id);
    }
  }
  return ordered;
}
