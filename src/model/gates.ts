import type { FlowKey, Stop } from "./execution.ts";

export interface GateRequest {
  id: string;
  capacity: number;
  /** Ends the execution like this instead of letting it wait. */
  whenFull?: Stop;
  /** One of those who hold the gate waits for this execution. */
  mayNotWait?: boolean;
  /** Makes it a rate limit, which must come last: the place is given back this long after the execution starts. */
  period?: number;
}

export interface FlowLimits {
  /** By kind of gate. */
  capacities: Record<string, number>;
  ratePeriod: number;
  /** For each limit that the flow could have: null if it has not, or else its key as written. */
  keys: Record<string, string | null>;
}

/** Whether the executions that were made under `before` lack a gate that `after` calls for. */
export function needsNewGates(before: FlowLimits, after: FlowLimits): boolean {
  return Object.entries(after.keys).some(
    ([name, key]) => key !== null && name in before.keys && key !== before.keys[name],
  );
}

/** Every gate belongs to a flow, so that flow's lock guards it. Gates of one kind share a capacity. */
export function gateId(flow: FlowKey, kind: string, name = ""): string {
  return `${flow} ${kind} ${name}`;
}

export function splitGateId(id: string): { flow: FlowKey; kind: string } {
  const [flow = "", kind = ""] = id.split(" ", 2);
  return { flow, kind };
}

/** Bounds the ids of a flow's gates, or of those of one kind: `first <= id < beyond`. */
export function gateRange(flow: FlowKey, kind?: string): { first: string; beyond: string } {
  const prefix = kind === undefined ? flow : `${flow} ${kind}`;
  return { first: `${prefix} `, beyond: `${prefix}!` };
}
