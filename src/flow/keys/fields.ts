import { z } from "zod";
import type { Value } from "../../model/value.ts";
import { isTruthy, withRole } from "../../plugin/fields.ts";
import type { Rendered } from "../compiled.ts";

export interface RenderedKey<T> extends Rendered<T> {
  readonly written: Value;
  readonly isConstant: boolean;
  /** The top-level names that its templates read, such as `trigger`. */
  readonly reads: ReadonlySet<string>;
}

/**
 * The keys of flows, and those common to all tasks or triggers, are known at load.
 * This marks one that may hold templates, and that the runner or intake renders when it needs to.
 */
export function rendered<Schema extends z.ZodType>(inner: Schema): z.ZodType<RenderedKey<z.output<Schema>>> {
  return withRole(z.custom<RenderedKey<z.output<Schema>>>(), { built: { kind: "rendered", inner } });
}

export function truthy(): z.ZodType<boolean> {
  return z.string().transform(isTruthy);
}

export function identifier(pattern: RegExp, allowed: string, maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength)
    .regex(pattern, `It holds a character that is not allowed. Use ${allowed}, and start with a letter or a digit.`);
}

/** Of a task or a trigger. */
export const stepId = identifier(/^[a-zA-Z0-9][\w-]*$/, 'letters, digits, "_" and "-"', 256);
