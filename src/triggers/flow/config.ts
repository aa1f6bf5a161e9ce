import { z } from "zod";
import { deferred, labels } from "../../plugin/fields.ts";
import { states } from "./conditions.ts";
import { dependencyWindow, resetOnSuccess, timeWindow } from "./window.ts";

const upstreamKeys = {
  namespace: z.string().optional().describe("The upstream flow's namespace."),
  flowId: z.string().optional().describe("The upstream flow's id."),
  labels: labels.optional().describe("Labels that its execution must have."),
};

const dependency = z.strictObject({
  ...upstreamKeys,
  states: states.optional().describe("By default the trigger's `states`, or else SUCCESS and WARNING."),
  when: deferred(z.string())
    .optional()
    .describe("Must hold too. It reads `namespace`, `flowId`, `state`, `labels`, `outputs` and `hasRetryAttempt`."),
});

export const COMPARISONS = [
  "EQUAL_TO",
  "NOT_EQUAL_TO",
  "IN",
  "NOT_IN",
  "IS_TRUE",
  "IS_FALSE",
  "IS_NULL",
  "IS_NOT_NULL",
  "STARTS_WITH",
  "ENDS_WITH",
  "REGEX",
  "CONTAINS",
] as const;

const fieldFilter = z.strictObject({
  field: z.enum(["FLOW_ID", "NAMESPACE", "STATE", "EXPRESSION"]).describe("What is compared. EXPRESSION is `value`."),
  type: z.enum(COMPARISONS).describe("How."),
  value: deferred(z.string()).optional().describe("With what."),
  values: z.array(z.string()).default([]).describe("For IN and NOT_IN."),
});

const preconditions = z.strictObject({
  id: z.string().min(1).describe("The name under which it remembers what has been met."),
  flows: z
    .array(z.strictObject({ ...upstreamKeys, states: states.optional().describe("Any by default.") }))
    .default([])
    .describe("Each must be met by some execution."),
  where: z
    .array(
      z.strictObject({
        id: z.string().min(1).describe("Names the entry."),
        operand: z.enum(["AND", "OR"]).default("AND").describe("Whether all filters must hold, or any."),
        filters: z.array(fieldFilter).min(1).describe("Tests of one execution."),
      }),
    )
    .default([])
    .describe("Each of these too."),
  timeWindow,
  resetOnSuccess,
});

export const flowTriggerConfig = z.strictObject({
  states: states
    .optional()
    .describe("The states of other executions to look at. By default the final ones and PAUSED."),
  dependsOn: z.array(dependency).min(1).optional().describe("The executions to wait for."),
  mode: z.enum(["ALL", "ANY", "AT_LEAST"]).default("ALL").describe("How many entries of `dependsOn` must be met."),
  minSatisfied: z.int().min(1).optional().describe("The number for AT_LEAST."),
  window: dependencyWindow,
  preconditions: preconditions.optional().describe("Kestra 1's form of `dependsOn`."),
});

export type FlowTriggerConfig = z.output<typeof flowTriggerConfig>;
export type Dependency = z.output<typeof dependency>;
export type FieldFilter = z.output<typeof fieldFilter>;
