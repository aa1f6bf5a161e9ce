import type { ConditionDefinition } from "./condition.ts";
import type { ControlDefinition } from "./control.ts";
import type { TaskDefinition } from "./task.ts";
import type { TriggerDefinition } from "./trigger.ts";

export type AnyDefinition = TaskDefinition | ControlDefinition | TriggerDefinition | ConditionDefinition;

/** Every type that flows may use, by its name without the `io.kestra.plugin.` prefix. */
export type Catalogue = ReadonlyMap<string, AnyDefinition>;
