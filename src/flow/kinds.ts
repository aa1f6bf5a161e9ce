import { z } from "zod";
import type { AnyDefinition } from "../plugin/catalogue.ts";
import { containerKeys, taskKeys } from "./keys/task.ts";
import { conditionKeys, triggerKeys } from "./keys/trigger.ts";

/** Where in a flow a type is used. */
export type Kind = "task" | "trigger" | "condition";

export function kindOf({ kind }: AnyDefinition): Kind {
  return kind === "control" ? "task" : kind;
}

const KEYS_OF_KIND = { task: taskKeys, trigger: triggerKeys, condition: conditionKeys };
const commonKeysByType = new WeakMap<AnyDefinition, z.ZodObject>();

/** The keys that all of its kind have, less those that the type has taken over. */
export function commonKeysOf(definition: AnyDefinition): z.ZodObject {
  let common = commonKeysByType.get(definition);
  if (!common) {
    const { shape } =
      definition.kind === "control" && definition.container ? containerKeys : KEYS_OF_KIND[kindOf(definition)];
    common = z.strictObject(
      Object.fromEntries(Object.entries(shape).filter(([key]) => !Object.hasOwn(definition.config.shape, key))),
    );
    commonKeysByType.set(definition, common);
  }
  return common;
}
