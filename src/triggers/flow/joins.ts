// `dependsOn`, `preconditions` and MultipleCondition are three ways to write one thing: a join, which waits until
// enough of its entries have each been met by some execution within a window.

import type { ExecutionNews } from "../../model/notice.ts";
import { wholeMatcher } from "../../model/patterns.ts";
import type { State } from "../../model/states.ts";
import type { Data, MaybePromise } from "../../model/value.ts";
import { isTruthy } from "../../plugin/fields.ts";
import type { ObserverContext } from "../../plugin/observer.ts";
import { hasLabels, type MultipleConfig, multipleCondition } from "./conditions.ts";
import type { Dependency, FieldFilter, FlowTriggerConfig } from "./config.ts";
import type { TimeWindow } from "./window.ts";

export interface Entry {
  /** Unique in its join, and shown to say what is still awaited. */
  name: string;
  isMetBy(news: ExecutionNews): MaybePromise<boolean>;
}

export interface Join {
  id: string;
  entries: Entry[];
  needed: number;
  window: TimeWindow;
  resets: boolean;
}

export async function joinsOf(context: ObserverContext<FlowTriggerConfig>): Promise<Join[]> {
  const { config, filters } = context;
  const joins = [...dependencyJoin(config), ...preconditionJoin(config)];
  for (const filter of filters.filter(({ type }) => type === multipleCondition.type)) {
    const multiple = (await context.configOf(filter)) as MultipleConfig;
    const { id, conditions, window, windowAdvance, timeWindow, resetOnSuccess: resets } = multiple;
    const entries = Object.entries(conditions).map(([name, child]) => ({ name, isMetBy: () => context.holds(child) }));
    joins.push({ id, entries, needed: entries.length, window: { window, windowAdvance, ...timeWindow }, resets });
  }
  return joins;
}

export function statesOf(dependency: Dependency, config: FlowTriggerConfig): State[] {
  return dependency.states ?? config.states ?? ["SUCCESS", "WARNING"];
}

/** What Kestra 2's `when` reads of an upstream execution. */
function dependencyNames({ namespace, flowId, state, labels, outputs = {}, retriedStates }: ExecutionNews): Data {
  return { namespace, flowId, state, labels, outputs, hasRetryAttempt: retriedStates.length > 0 };
}

/** In the trigger's own keys, as in Kestra, these names are the upstream execution's. */
export function upstreamNames(news: ExecutionNews): Data {
  const { executionId: id, state, startDate, inputs, outputs, taskOutputs } = news;
  return {
    ...dependencyNames(news),
    execution: { id, state, startDate },
    inputs,
    outputs: { ...outputs, ...taskOutputs },
  };
}

function dependencyJoin(config: FlowTriggerConfig): Join[] {
  const { dependsOn, mode, minSatisfied = 1, window = {} } = config;
  if (!dependsOn) return [];
  const entries = dependsOn.map((each, index) => upstreamEntry({ ...each, states: statesOf(each, config) }, index));
  const needed = { ALL: entries.length, ANY: 1, AT_LEAST: minSatisfied }[mode];
  return [{ id: "dependsOn", entries, needed, window, resets: true }];
}

function preconditionJoin({ preconditions }: FlowTriggerConfig): Join[] {
  if (!preconditions) return [];
  const { id, flows, where, timeWindow: window = {}, resetOnSuccess: resets } = preconditions;
  const entries = flows.map(upstreamEntry);
  for (const { id: name, operand, filters } of where) {
    const isMetBy = async (news: ExecutionNews): Promise<boolean> => {
      const decisive = operand === "OR";
      for (const filter of filters) if ((await passes(filter, news)) === decisive) return decisive;
      return !decisive;
    };
    entries.push({ name, isMetBy });
  }
  return [{ id, entries, needed: entries.length, window, resets }];
}

function upstreamEntry({ namespace, flowId, states, labels, when }: Dependency, index: number): Entry {
  return {
    name: `${namespace ?? "*"}/${flowId ?? "*"} (entry ${index + 1})`,
    isMetBy: async (news) =>
      (namespace ?? news.namespace) === news.namespace &&
      (flowId ?? news.flowId) === news.flowId &&
      (states?.includes(news.state) ?? true) &&
      hasLabels(news, labels) &&
      (!when || isTruthy(await when({ ...dependencyNames(news), trigger: news }))),
  };
}

async function passes({ field, type, value, values }: FieldFilter, news: ExecutionNews): Promise<boolean> {
  const given = (await value?.({ ...upstreamNames(news), trigger: news })) ?? "";
  const actual = { FLOW_ID: news.flowId, NAMESPACE: news.namespace, STATE: news.state, EXPRESSION: given }[field];
  switch (type) {
    case "EQUAL_TO":
    case "NOT_EQUAL_TO":
      return (actual === given) === (type === "EQUAL_TO");
    case "IN":
    case "NOT_IN":
      return values.includes(actual) === (type === "IN");
    case "IS_TRUE":
    case "IS_FALSE":
      return isTruthy(actual) === (type === "IS_TRUE");
    case "IS_NULL":
    case "IS_NOT_NULL":
      return (actual === "") === (type === "IS_NULL");
    case "STARTS_WITH":
      return actual.startsWith(given);
    case "ENDS_WITH":
      return actual.endsWith(given);
    case "CONTAINS":
      return actual.includes(given);
    case "REGEX":
      return wholeMatcher(given)(actual);
  }
}
