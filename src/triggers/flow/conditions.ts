// Conditions on the execution that a Flow trigger has heard of.
import { z } from "zod";
import type { Labels } from "../../model/execution.ts";
import type { ExecutionNews } from "../../model/notice.ts";
import { TriplineError } from "../../model/problem.ts";
import { STATES, type State } from "../../model/states.ts";
import { type ConditionContext, defineCondition } from "../../plugin/condition.ts";
import { childCondition, deferred, duration, isTruthy, labels } from "../../plugin/fields.ts";
import { resetOnSuccess, timeWindow } from "./window.ts";

export const states = z.array(z.enum(STATES));

const stateLists = z.strictObject({
  in: states.optional().describe("The state must be one of these."),
  notIn: states.optional().describe("The state must be none of these."),
});

function fitsLists(state: State, lists: z.output<typeof stateLists>): boolean {
  return (lists.in?.includes(state) ?? true) && !lists.notIn?.includes(state);
}

export function hasLabels(news: ExecutionNews, wanted: Labels = {}): boolean {
  return Object.entries(wanted).every(([name, value]) => news.labels[name] === value);
}

function upstream({ trigger }: ConditionContext<unknown>): ExecutionNews {
  if (trigger?.causes !== undefined) return trigger as ExecutionNews;
  throw new TriplineError("condition.no-execution", {
    problem: "This condition is about another flow's execution, and this trigger has none.",
    fix: "Use it on a core.trigger.Flow, or test the event with `when`.",
  });
}

export const executionStatus = defineCondition({
  type: "core.condition.ExecutionStatus",
  summary: "Holds when the upstream execution is in the right state.",
  config: stateLists,
  examples: [{ title: "After a failure", config: { in: ["FAILED", "WARNING"] } }],
  readsEvent: true,
  test: (context) => fitsLists(upstream(context).state, context.config),
});

export const executionFlow = defineCondition({
  type: "core.condition.ExecutionFlow",
  summary: "Holds when the upstream execution belongs to one flow.",
  config: z.strictObject({
    namespace: z.string().describe("That flow's namespace."),
    flowId: z.string().describe("That flow's id."),
  }),
  examples: [{ title: "After the orders are loaded", config: { namespace: "shop", flowId: "load_orders" } }],
  readsEvent: true,
  test(context) {
    const { namespace, flowId } = upstream(context);
    return namespace === context.config.namespace && flowId === context.config.flowId;
  },
});

export const executionNamespace = defineCondition({
  type: "core.condition.ExecutionNamespace",
  summary: "Holds when the upstream execution is in a namespace.",
  config: z.strictObject({
    namespace: z.string().describe("The namespace, or its start or end."),
    comparison: z.enum(["EQUALS", "PREFIX", "SUFFIX"]).optional().describe("EQUALS by default."),
    prefix: z.boolean().default(false).describe("The same as `comparison: PREFIX`."),
  }),
  examples: [{ title: "Anything in production", config: { namespace: "prod", comparison: "PREFIX" } }],
  readsEvent: true,
  test(context) {
    const { namespace, prefix, comparison = prefix ? "PREFIX" : "EQUALS" } = context.config;
    const actual = upstream(context).namespace;
    if (comparison === "EQUALS") return actual === namespace;
    return comparison === "PREFIX" ? actual.startsWith(namespace) : actual.endsWith(namespace);
  },
});

export const executionLabels = defineCondition({
  type: "core.condition.ExecutionLabels",
  summary: "Holds when the upstream execution has all of these labels.",
  config: z.strictObject({ labels: labels.describe("Names and values.") }),
  examples: [{ title: "Owned by finance", config: { labels: { team: "finance" } } }],
  readsEvent: true,
  test: (context) => hasLabels(upstream(context), context.config.labels),
});

export const executionOutputs = defineCondition({
  type: "core.condition.ExecutionOutputs",
  summary: "Holds when the upstream execution has outputs and an expression over them is true.",
  config: z.strictObject({ expression: deferred(z.string()).describe("It reads `trigger.outputs`.") }),
  examples: [{ title: "When there were rows", config: { expression: "{{ trigger.outputs.rows > 0 }}" } }],
  readsEvent: true,
  async test(context) {
    const hasOutputs = Object.keys(upstream(context).outputs ?? {}).length > 0;
    return hasOutputs && isTruthy(await context.config.expression());
  },
});

export const hasRetryAttempt = defineCondition({
  type: "core.condition.HasRetryAttempt",
  summary:
    "Holds when a task of the upstream execution was tried again, and one of its attempts is in the right state.",
  config: stateLists,
  examples: [{ title: "A task needed a retry", config: { in: ["FAILED"] } }],
  readsEvent: true,
  test: (context) => upstream(context).retriedStates.some((state) => fitsLists(state, context.config)),
});

const multiple = z.strictObject({
  id: z.string().min(1).describe("The name under which it remembers what has been met."),
  conditions: z.record(z.string(), childCondition()).describe("By name. Each must be met by some execution."),
  window: duration().optional().describe("Short for `timeWindow.window`."),
  windowAdvance: duration().optional().describe("Short for `timeWindow.windowAdvance`."),
  timeWindow,
  resetOnSuccess,
});

export type MultipleConfig = z.output<typeof multiple>;

export const multipleCondition = defineCondition({
  type: "core.condition.MultipleCondition",
  summary: "Holds once each of its conditions has been met within a window. Only directly on a Flow trigger.",
  config: multiple,
  examples: [
    {
      title: "After two flows on one day",
      config: {
        id: "both",
        conditions: {
          orders: { type: "core.condition.ExecutionFlow", namespace: "shop", flowId: "orders" },
          refunds: { type: "core.condition.ExecutionFlow", namespace: "shop", flowId: "refunds" },
        },
      },
    },
  ],
  readsEvent: true,
  // The trigger does the remembering, and lists the executions once they are complete.
  test: (context) => upstream(context).upstreams !== undefined,
});
