import { z } from "zod";
import { childTask, duration, labels, verbatim, withRole } from "../../plugin/fields.ts";
import { retryPolicy } from "../../plugin/retry.ts";
import type { Task, Trigger } from "../compiled.ts";
import { inputDeclarations, outputDeclarations } from "../inputs/declarations.ts";
import { identifier, rendered } from "./fields.ts";

const concurrency = z
  .strictObject({
    key: rendered(z.string())
      .optional()
      .describe("Makes `limit` count for each key, first in first out. It reads `trigger`, `inputs` and `labels`."),
    limit: z.int().min(1).describe("Most executions that run at once."),
    total: z
      .int()
      .min(1)
      .optional()
      .describe("With `key`: most executions that run at once over all keys. The others wait."),
    behavior: z
      .enum(["QUEUE", "CANCEL", "FAIL"])
      .default("QUEUE")
      .describe("What becomes of an execution over the limit."),
  })
  .refine(({ key, total }) => key !== undefined || total === undefined, {
    path: ["total"],
    message: 'It caps all keys together, so it needs a "key". Without one, use "limit".',
  });

const rateLimit = z.strictObject({
  limit: z.int().min(1).describe("Most executions that start in any stretch of `per`. The others wait, in order."),
  per: duration()
    .refine((milliseconds) => milliseconds > 0, "It must be longer than zero.")
    .describe("Such as PT1M."),
  key: rendered(z.string())
    .optional()
    .describe("Makes `limit` count for each key. It reads `trigger`, `inputs` and `labels`."),
});

const pluginDefault = z.strictObject({
  type: z.string().min(1).describe("A type, or the start of the names of several."),
  values: z.record(z.string(), z.unknown()).default({}).describe("Keys for each of them. Maps merge at every depth."),
  forced: z.boolean().default(false).describe("These values win over those of the task or trigger."),
});

const tasks = z.array(childTask() as z.ZodType<Task>);
const trigger = withRole(z.custom<Trigger>(), { built: { kind: "trigger" } });

export const flowKeys = z.strictObject({
  id: identifier(/^[a-zA-Z0-9][\w.-]*$/, 'letters, digits, ".", "_" and "-"', 100).describe("Unique in the namespace."),
  namespace: identifier(/^[a-z0-9][a-z0-9._-]*$/, 'lower-case letters, digits, ".", "_" and "-"', 150).describe(
    "Groups flows. Dots form a hierarchy.",
  ),
  description: verbatim(z.string()).optional().describe("Free text."),
  disabled: z.boolean().default(false).describe("No trigger fires, and manual runs are refused."),
  labels: verbatim(labels).optional().describe("Copied to each execution."),
  variables: verbatim(z.record(z.string(), z.unknown()))
    .optional()
    .describe("Read as `vars`. One that holds a template is read with `render(vars.name)`."),
  tasks: tasks.min(1).describe("Run one after another."),
  errors: tasks.default([]).describe("Run after a failure. The execution still ends FAILED."),
  finally: tasks.default([]).describe("Run last, after success or failure."),
  afterExecution: tasks.default([]).describe("Run once the final state is set, which they read as `execution.state`."),
  retry: retryPolicy.optional().describe("For every task that has no `retry` of its own or from a container."),
  concurrency: concurrency.optional().describe("Limits how many executions run at once."),
  rateLimit: rateLimit.optional().describe("Limits how many executions start in a stretch of time."),
  pluginDefaults: verbatim(z.array(pluginDefault))
    .optional()
    .describe("Keys that tasks, triggers and runners of a type share."),
  outputs: outputDeclarations.optional().describe("Rendered when the execution ends, whatever its state."),
  inputs: inputDeclarations.default([]).describe("Values that each execution is given, read as `inputs.<id>`."),
  triggers: z.array(trigger).default([]).describe("What starts the flow."),
});
