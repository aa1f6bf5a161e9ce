import { z } from "zod";
import { LOG_LEVELS } from "../../model/log.ts";
import { childTask, duration, verbatim } from "../../plugin/fields.ts";
import { retryPolicy } from "../../plugin/retry.ts";
import { rendered, stepId, truthy } from "./fields.ts";

/** The keys of every task. A type that declares one of these itself takes it over. */
export const taskKeys = z.strictObject({
  id: stepId.describe("Unique in the flow, at any depth. Its outputs are read as `outputs.<id>`."),
  type: z.string().describe("What the task does. The prefix `io.kestra.plugin.` is optional."),
  description: verbatim(z.string()).optional().describe("Free text."),
  disabled: z.boolean().default(false).describe("Leaves the task out."),
  runIf: rendered(truthy()).optional().describe("The task is SKIPPED when this is empty, `false` or `0`."),
  retry: retryPolicy.optional().describe("How to try again. By default, as the nearest container or the flow says."),
  timeout: rendered(duration()).optional().describe("An attempt that takes longer fails."),
  allowFailure: z.boolean().default(false).describe("After the last try, FAILED becomes WARNING and the flow goes on."),
  allowWarning: z.boolean().default(false).describe("WARNING becomes SUCCESS."),
  logLevel: z.enum(LOG_LEVELS).optional().describe("The lowest level that is stored."),
});

/** The keys of a task that holds other tasks. */
export const containerKeys = taskKeys.extend({
  errors: z.array(childTask()).optional().describe("Run when a task inside this one has failed."),
  finally: z.array(childTask()).optional().describe("Run last, after success or failure."),
});
