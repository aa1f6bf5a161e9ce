import { z } from "zod";

/** What a field takes, past `optional`, `default` and transforms. */
export function baseOf(schema: z.core.$ZodType): z.core.$ZodType {
  if (schema instanceof z.ZodPipe) return baseOf(schema.in);
  const { def } = schema._zod;
  return "innerType" in def ? baseOf(def.innerType as z.core.$ZodType) : schema;
}

const BOOLEANS = new Map([
  ["true", true],
  ["", true],
  ["false", false],
]);

/** Gives text from a path, a query or a command line the type of its field. What does not fit is left to the schema. */
export function fromText(schema: z.core.$ZodType, texts: string[]): unknown {
  const base = baseOf(schema);
  if (base instanceof z.ZodArray) {
    const items = base.element instanceof z.ZodEnum ? texts.flatMap((text) => text.split(/, */)) : texts;
    const filled = items.filter(Boolean);
    return filled.length > 0 ? filled.map((text) => fromText(base.element, [text])) : undefined;
  }
  // Choosing one of them would answer another question than was asked.
  if (new Set(texts).size > 1) return texts;
  const text = texts[0] ?? "";
  if (base instanceof z.ZodBoolean) return BOOLEANS.get(text.toLowerCase()) ?? text;
  // A form sends an empty field for what was not filled in.
  if (text === "") return undefined;
  if (base instanceof z.ZodNumber || base instanceof z.ZodUnion)
    return Number.isNaN(Number(text)) ? text : Number(text);
  if (base instanceof z.ZodEnum) {
    return base.options.find((option) => String(option).toLowerCase() === text.toLowerCase()) ?? text;
  }
  return text;
}
