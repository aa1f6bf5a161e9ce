import { z } from "zod";
import { notADuration, parseDuration } from "../model/duration.ts";
import type { Labels } from "../model/execution.ts";
import { TriplineError } from "../model/problem.ts";
import type { Place, ShellText } from "../model/template.ts";
import type { Data, MaybePromise, Value } from "../model/value.ts";

/**
 * A key that is rendered when its owner asks, perhaps many times, with extra top-level names.
 * `onData` hears the text of each value that is printed and is not the author's own.
 */
export type Deferred<T> = (extra?: Data, onData?: (text: string) => void) => MaybePromise<T>;

/** A compiled child task. A control can only hand it back to `run`. */
export interface ChildTask {
  readonly id: string;
}

/** A compiled condition. A condition that holds others can only hand it back to `holds`. */
export interface ChildCondition {
  readonly type: string;
  /** Its keys as written. */
  readonly given: Data;
}

/** Picks the place from the whole task as written and, inside a map, from the entry's key. */
export type PlaceRule = Place | ((given: Data, key: string | undefined) => Place);

export interface AskedInput {
  id: string;
  values?: string[];
}

/** Inputs declared as a flow declares its own, for a task that asks for values later. */
export interface InputForm {
  /** As written, for drawing a form. */
  readonly declared: Data[];
  /** Those that apply beside the values given so far, with their choices. */
  ask(givenSoFar: Data): Promise<AskedInput[]>;
  /**
   * Checks the given values and adds the defaults. SECRET ones come out encrypted.
   * Throws a TriplineError that names every input at fault.
   */
  resolve(given: Data | undefined): MaybePromise<Data>;
  /** Decrypts the SECRET values that `resolve` gave, and has them masked from then on. */
  open(values: Data): Data;
}

/** How the flow compiler treats a field, beyond rendering it and parsing the text. Roles can be combined. */
export interface FieldRole {
  place?: PlaceRule;
  keyPlace?: Place;
  /** What becomes of braces in the field and below it. They are rendered unless this says otherwise. */
  templates?: "kept" | "refused";
  /** A value that the compiler builds, rather than one that zod parses. */
  built?:
    | { kind: "shell" | "typed" | "task" | "trigger" | "condition" | "inputs" }
    | { kind: "deferred" | "rendered"; inner: z.ZodType };
  /** The rows of the spellings table that apply to this map, such as `input`. */
  spelledAs?: string;
  /** What the docs call the field's text, such as `duration`. */
  format?: string;
}

const roles = new WeakMap<z.core.$ZodType, FieldRole>();

export function roleOf(schema: z.core.$ZodType): FieldRole | undefined {
  // `describe` and `refine` return a copy that points back at the schema it was made from.
  const { parent } = schema._zod;
  return roles.get(schema) ?? (parent && roleOf(parent));
}

export function withRole<Schema extends z.ZodType>(schema: Schema, role: FieldRole): Schema {
  const marked = schema.clone();
  roles.set(marked, { ...roleOf(schema), ...role });
  return marked;
}

/** Escapes values for `place` in every string below this field; `keyPlace` does the same for a map's keys. */
export function placed<Schema extends z.ZodType>(place: PlaceRule, schema: Schema, keyPlace?: Place): Schema {
  return withRole(schema, { place, keyPlace });
}

export function deferred<Schema extends z.ZodType>(inner: Schema): z.ZodType<Deferred<z.output<Schema>>> {
  return withRole(z.custom<Deferred<z.output<Schema>>>(), { built: { kind: "deferred", inner } });
}

/** Shell source, written as text or as a list of lines that form one script. */
export function shellText(): z.ZodType<ShellText> {
  return withRole(z.custom<ShellText>(), { built: { kind: "shell" } });
}

/** Any value. A lone expression keeps its type instead of becoming text. */
export function typedValue(): z.ZodType<Value> {
  return withRole(z.custom<Value>(), { built: { kind: "typed" } });
}

/** Never rendered, whatever braces it holds. */
export function verbatim<Schema extends z.ZodType>(schema: Schema): Schema {
  return withRole(schema, { templates: "kept" });
}

/** Known when the flow loads: a template in it is an error. */
export function fixed<Schema extends z.ZodType>(schema: Schema): Schema {
  return withRole(schema, { templates: "refused" });
}

/** A list of inputs, written like a flow's `inputs`. */
export function inputForm(): z.ZodType<InputForm> {
  return withRole(z.custom<InputForm>(), { built: { kind: "inputs" } });
}

export function childTask(): z.ZodType<ChildTask> {
  return withRole(z.custom<ChildTask>(), { built: { kind: "task" } });
}

export function childCondition(): z.ZodType<ChildCondition> {
  return withRole(z.custom<ChildCondition>(), { built: { kind: "condition" } });
}

/** Text that `read` turns into a value. A TriplineError that it throws becomes a problem with the field. */
export function readText<T>(format: string, read: (text: string) => T): z.ZodType<T, string> {
  const schema = z.string().transform((text, context) => {
    try {
      return read(text);
    } catch (error) {
      if (!(error instanceof TriplineError)) throw error;
      context.addIssue(error.message);
      return z.NEVER;
    }
  });
  return withRole(schema, { format });
}

/** As a map, or as a list of keys and values. */
export const labels: z.ZodType<Labels> = z
  .union(
    [
      z.record(z.string(), z.string()),
      z.array(
        z.strictObject({
          key: z.string().min(1).describe("The label's name."),
          value: z.string().describe("Its value."),
        }),
      ),
    ],
    "Give a map of texts, or a list of {key, value}",
  )
  .transform((given) =>
    Array.isArray(given) ? Object.fromEntries(given.map(({ key, value }) => [key, value])) : given,
  );

/** An ISO-8601 duration, as milliseconds. Give it a default with `.prefault("PT1M")`. */
export function duration(): z.ZodType<number, string> {
  return readText("duration", (text) => {
    const milliseconds = parseDuration(text);
    if (milliseconds === undefined || milliseconds < 0) throw notADuration(text);
    return milliseconds;
  });
}

/** Whether a rendered condition holds. Space around it is ignored, since a YAML block ends in a line break. */
export function isTruthy(text: string): boolean {
  return !["", "false", "0", "-0"].includes(text.trim());
}
