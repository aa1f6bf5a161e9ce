import { z } from "zod";
import { FINAL_STATES } from "../../model/states.ts";
import { childCondition, duration, labels, typedValue, verbatim } from "../../plugin/fields.ts";
import { batch } from "./batch.ts";
import { expectation } from "./expect.ts";
import { rendered, stepId, truthy } from "./fields.ts";

const dedupe = z.strictObject({
  key: rendered(z.string()).describe("Events with the same key are duplicates. An empty key makes the event INVALID."),
  window: z
    .union([z.literal("forever").transform(() => Infinity), duration()])
    .prefault("P7D")
    .describe("How long a key is remembered."),
});

/** The keys of every trigger. A type that declares one of these itself takes it over. */
export const triggerKeys = z.strictObject({
  id: stepId.describe("Unique among the flow's triggers. A new id starts with no memory of the source."),
  type: z.string().describe("Where the events come from. The prefix `io.kestra.plugin.` is optional."),
  description: verbatim(z.string()).optional().describe("Free text."),
  disabled: z.boolean().default(false).describe("The trigger does not fire."),
  when: rendered(truthy()).optional().describe("An event is FILTERED when this is empty, `false` or `0`."),
  conditions: z.array(childCondition()).optional().describe("An event is FILTERED unless all of these hold."),
  inputs: rendered(z.record(z.string(), typedValue()))
    .optional()
    .describe("Values for the flow's inputs. They can read `trigger`."),
  labels: rendered(labels).optional().describe("Added to each execution."),
  stopAfter: z
    .array(z.enum(FINAL_STATES))
    .default([])
    .describe("The trigger is paused once an execution of its own ends in one of these states."),
  stateKey: z.string().min(1).optional().describe("The name under which it remembers its source. The id by default."),
  allowConcurrent: z
    .boolean()
    .optional()
    .describe("When false, its executions queue in order. False by default for schedules and polling types."),
  dedupe: dedupe.optional().describe("A key of your own, on top of the source's identity for an event."),
  batch: batch.optional().describe("Gathers events into one execution, as `trigger.events`."),
  expect: expectation.optional().describe("Alerts when no event came in time."),
});

export const conditionKeys = z.strictObject({
  type: z.string().describe("What is tested. The prefix `io.kestra.plugin.` is optional."),
});
