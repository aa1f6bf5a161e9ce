import type { z } from "zod";
import type { Data, MaybePromise } from "../model/value.ts";
import type { Definition } from "./definition.ts";
import type { ChildCondition } from "./fields.ts";

export interface ConditionContext<Config> {
  readonly config: Config;
  /** The event, as templates see it. Undefined when the condition is asked before a poll. */
  readonly trigger: Data | undefined;
  readonly now: number;
  holds(condition: ChildCondition): MaybePromise<boolean>;
}

export interface ConditionDefinition<Schema extends z.ZodObject = z.ZodObject> extends Definition<Schema> {
  kind: "condition";
  /** True when `test` looks into the event itself. Templates that read `trigger` are noticed without this. */
  readsEvent?: boolean;
  test(context: ConditionContext<z.output<Schema>>): MaybePromise<boolean>;
}

export function defineCondition<Schema extends z.ZodObject>(
  definition: Omit<ConditionDefinition<Schema>, "kind">,
): ConditionDefinition<Schema> {
  return { kind: "condition", ...definition };
}
