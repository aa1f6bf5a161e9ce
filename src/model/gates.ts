import type { FlowKey, Stop } from "./execution.ts";

export interface GateRequest {
  id: string;
  capacity: number;
  /** Ends the execution like this instead of letting it wait. */
  whenFull?: Stop;
}

/** Every gate belongs to a flow, so that flow's lock guards it. Gates of one kind share a capacity. */
export function gateId(flow: FlowKey, kind: string, name = ""): string {
  return `${flow} ${kind} ${name}`;
}

/** Bounds the ids of a flow's gates, or of those of one kind: `first <= id < beyond`. */
export function gateRange(flow: FlowKey, kind?: string): { first: string; beyond: string } {
  const prefix = kind === undefined ? flow : `${flow} ${kind}`;
  return { first: `${prefix} `, beyond: `${prefix}!` };
}
