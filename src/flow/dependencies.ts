import { type FlowKey, flowKey } from "../model/execution.ts";
import type { Problem } from "../model/problem.ts";
import type { Flow, Trigger } from "./compiled.ts";

export interface TriggerName {
  flow: FlowKey;
  triggerId: string;
}

export type FlowLookup = (key: FlowKey) => Flow | undefined;

export function describeTrigger({ flow, triggerId }: TriggerName): string {
  return `${flow}/${triggerId}`;
}

/** Fills in what a reference from within `flow` leaves out. */
export function resolveUpstream(
  flow: Flow,
  {
    namespace = flow.namespace,
    flowId = flow.id,
    triggerId,
  }: { namespace?: string; flowId?: string; triggerId: string },
): TriggerName {
  return { flow: flowKey(namespace, flowId), triggerId };
}

/** The other triggers whose windows this one waits for. */
export function upstreamsOf(flow: Flow, trigger: Trigger): TriggerName[] {
  const named = trigger.definition.upstreams?.(trigger.given).map((upstream) => resolveUpstream(flow, upstream)) ?? [];
  return named.filter((upstream) => upstream.flow !== flow.key || upstream.triggerId !== trigger.id);
}

/** Undefined unless the name is that of a trigger with windows. */
export function findUpstream(name: TriggerName, lookup: FlowLookup): { flow: Flow; trigger: Trigger } | undefined {
  const flow = lookup(name.flow);
  const trigger = flow?.triggers.find(({ id }) => id === name.triggerId);
  return flow && trigger?.definition.upstreams ? { flow, trigger } : undefined;
}

export function missingUpstream(name: TriggerName): string {
  return `It depends on ${describeTrigger(name)}, but no window trigger of that name is loaded.`;
}

/** What is wrong with a flow's dependencies when it is put beside the others. A cycle is an error. */
export function dependencyProblems(flow: Flow, others: FlowLookup): Problem[] {
  const lookup: FlowLookup = (key) => (key === flow.key ? flow : others(key));
  return flow.triggers.flatMap((trigger): Problem[] => {
    const upstreams = upstreamsOf(flow, trigger);
    const cycle = upstreams.length > 0 ? cycleThrough({ flow: flow.key, triggerId: trigger.id }, lookup) : undefined;
    if (cycle) {
      const problem = `dependsOn of trigger "${trigger.id}" forms a cycle: ${cycle.join(" waits for ")}.`;
      const fix = "Remove one of these dependencies.";
      return [{ code: "window.cycle", severity: "error", at: trigger.at, problem, fix }];
    }
    return upstreams
      .filter((name) => !findUpstream(name, lookup))
      .map((name) => ({
        code: "window.unknown-upstream",
        severity: "warning",
        at: trigger.at,
        problem: `No window of trigger "${trigger.id}" can run yet. ${missingUpstream(name)}`,
        fix: "Add that flow, or correct the name in dependsOn.",
      }));
  });
}

export function checkDependencies(flows: readonly Flow[]): Problem[] {
  const byKey = new Map(flows.map((flow) => [flow.key, flow]));
  return flows.flatMap((flow) => dependencyProblems(flow, (key) => byKey.get(key)));
}

/** A chain of dependencies that leads from the trigger back to it. */
function cycleThrough(origin: TriggerName, lookup: FlowLookup): string[] | undefined {
  const visited = new Set<string>();
  function follow(name: TriggerName, chain: string[]): string[] | undefined {
    const label = describeTrigger(name);
    if (visited.has(label)) return label === chain[0] ? [...chain, label] : undefined;
    visited.add(label);
    const found = findUpstream(name, lookup);
    for (const upstream of found ? upstreamsOf(found.flow, found.trigger) : []) {
      const cycle = follow(upstream, [...chain, label]);
      if (cycle) return cycle;
    }
    return undefined;
  }
  return follow(origin, []);
}
