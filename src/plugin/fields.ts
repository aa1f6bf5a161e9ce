import { z } from "zod";
import { parseDuration } from "../model/duration.ts";
import type { Place, ShellText } from "../model/template.ts";
import type { Data, MaybePromise, Value } from "../model/value.ts";

/** A key that is rendered when its owner asks, perhaps many times, with extra top-level names. */
export type Deferred<T> = (extra?: Data) => MaybePromise<T>;

/** A compiled child task. A control can only hand it back to `run`. */
export interface ChildTask {
  readonly id: string;
}

/** A compiled condition. A condition that holds others can only hand it back to `holds`. */
export interface ChildCondition {
  readonly type: string;
}

/** Picks the place from the whole task as written and, inside a map, from the entry's key. */
export type PlaceRule = Place | ((given: Data, key: string | undefined) => Place);

/** How the flow compiler treats a field, beyond rendering it and parsing the text. */
export type FieldRole =
  | { role: "placed"; place: PlaceRule; keyPlace?: Place }
  | { role: "deferred"; inner: z.ZodType }
  | { role: "shell" }
  | { role: "typed" }
  | { role: "verbatim" }
  | { role: "task" }
  | { role: "condition" };

const roles = new WeakMap<z.core.$ZodType, FieldRole>();

export function roleOf(schema: z.core.$ZodType): FieldRole | undefined {
  // `describe` and `refine` return a copy that points back at the schema it was made from.
  const { parent } = schema._zod;
  return roles.get(schema) ?? (parent && roleOf(parent));
}

function withRole<Schema extends z.ZodType>(schema: Schema, role: FieldRole): Schema {
  const marked = schema.clone();
  roles.set(marked, role);
  return marked;
}

/** Escapes values for `place` in every string below this field; `keyPlace` does the same for a map's keys. */
export function placed<Schema extends z.ZodType>(place: PlaceRule, schema: Schema, keyPlace?: Place): Schema {
  return withRole(schema, { role: "placed", place, keyPlace });
}

export function deferred<Schema extends z.ZodType>(inner: Schema): z.ZodType<Deferred<z.output<Schema>>> {
  return withRole(z.custom<Deferred<z.output<Schema>>>(), { role: "deferred", inner });
}

/** Shell source, written as text or as a list of lines that form one script. */
export function shellText(): z.ZodType<ShellText> {
  return withRole(z.custom<ShellText>(), { role: "shell" });
}

/** Any value. A lone expression keeps its type instead of becoming text. */
export function typedValue(): z.ZodType<Value> {
  return withRole(z.custom<Value>(), { role: "typed" });
}

/** Never rendered, whatever braces it holds. */
export function verbatim<Schema extends z.ZodType>(schema: Schema): Schema {
  return withRole(schema, { role: "verbatim" });
}

export function childTask(): z.ZodType<ChildTask> {
  return withRole(z.custom<ChildTask>(), { role: "task" });
}

export function childCondition(): z.ZodType<ChildCondition> {
  return withRole(z.custom<ChildCondition>(), { role: "condition" });
}

/** An ISO-8601 duration, as milliseconds. Give it a default with `.prefault("PT1M")`. */
export function duration(): z.ZodType<number, string> {
  return z.string().transform((text, context) => {
    const milliseconds = parseDuration(text);
    if (milliseconds !== undefined && milliseconds >= 0) return milliseconds;
    context.addIssue(`"${text}" is not a duration. Write it like PT30S, PT5M, PT1H or P7D.`);
    return z.NEVER;
  });
}

/** Whether a rendered condition holds. Space around it is ignored, since a YAML block ends in a line break. */
export function isTruthy(text: string): boolean {
  return !["", "false", "0", "-0"].includes(text.trim());
}
