import { type FlowKey, flowKey } from "../../model/execution.ts";
import { FINAL_STATES, STATES, type State } from "../../model/states.ts";
import type { Interest, ObserverFilter } from "../../plugin/observer.ts";
import { executionFlow, executionStatus, multipleCondition } from "./conditions.ts";
import type { FlowTriggerConfig } from "./config.ts";
import { statesOf } from "./joins.ts";

const USUAL_STATES: State[] = [...FINAL_STATES, "PAUSED"];

const isPlainName = (name: unknown): name is string => typeof name === "string" && !name.includes("{");

/** Narrows down what the trigger is told of, by what can be known without an execution. */
export function interestOf(config: FlowTriggerConfig, filters: readonly ObserverFilter[]): Interest {
  const { states, dependsOn, preconditions } = config;
  const ofEntries = preconditions?.flows.flatMap((entry) => entry.states ?? []) ?? [];
  let topics = states ?? dependsOn?.flatMap((entry) => statesOf(entry, config)) ?? [...USUAL_STATES, ...ofEntries];
  for (const { type, given } of filters) {
    const listed = type === executionStatus.type ? given?.in : undefined;
    const isKnown = Array.isArray(listed) && listed.every((state) => STATES.includes(state as State));
    if (isKnown) topics = topics.filter((state) => listed.includes(state));
  }
  return { topics, flows: namedFlows(config, filters) };
}

/** The only flows that can concern the trigger. Undefined when any may. */
export function namedFlows(config: FlowTriggerConfig, filters: readonly ObserverFilter[]): FlowKey[] | undefined {
  const keysOf = (entries: { namespace?: unknown; flowId?: unknown }[]): FlowKey[] | undefined => {
    const keys = entries.flatMap(({ namespace, flowId }) =>
      isPlainName(namespace) && isPlainName(flowId) ? flowKey(namespace, flowId) : [],
    );
    return keys.length > 0 && keys.length === entries.length ? keys : undefined;
  };
  const condition = filters.find(({ type }) => type === executionFlow.type)?.given;
  if (condition) return keysOf([condition]);

  const { dependsOn = [], preconditions } = config;
  const hasOpenEntries = preconditions?.where.length || filters.some(({ type }) => type === multipleCondition.type);
  return hasOpenEntries ? undefined : keysOf([...dependsOn, ...(preconditions?.flows ?? [])]);
}
