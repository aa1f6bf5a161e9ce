/** What a plugin imports as `tripline/plugin`. */
export { z } from "zod";
export { type Clock, sleep } from "../model/clock.ts";
export type { Admission, Mark, MarkChange } from "../model/event.ts";
export { parseJson, toJson } from "../model/json.ts";
export type { LogLevel } from "../model/log.ts";
export { TriplineError } from "../model/problem.ts";
export type { Place } from "../model/template.ts";
export type { Data, Value } from "../model/value.ts";
export { type ConditionContext, defineCondition } from "./condition.ts";
export type { CheckContext } from "./definition.ts";
export { type Deferred, deferred, duration, fixed, placed, typedValue, verbatim } from "./fields.ts";
export type { Host } from "./ports.ts";
export type { PushReply, PushRequest } from "./push.ts";
export { defineTask, type TaskContext, type TaskDefinition } from "./task.ts";
export { TaskError } from "./task-error.ts";
export {
  defineTrigger,
  type PushContext,
  type SourceContext,
  type SourceEvent,
  type TriggerDefinition,
} from "./trigger.ts";
