import type { Stop } from "../model/execution.ts";
import { type GateRequest, gateId } from "../model/gates.ts";
import type { Concurrency, Flow, Trigger } from "./compiled.ts";

const UNLIMITED = Number.MAX_SAFE_INTEGER;

const triggerKind = ({ id }: Trigger): string => `trigger/${id}`;

export function triggerGateId(flow: Flow, trigger: Trigger): string {
  return gateId(flow.key, triggerKind(trigger));
}

function refusal({ limit, behavior }: Concurrency): Stop | undefined {
  if (behavior === "QUEUE") return undefined;
  const reason = `The flow was at its concurrency limit of ${limit}, and its behavior is ${behavior}.`;
  return { state: behavior === "FAIL" ? "FAILED" : "CANCELLED", reason };
}

/** The gates that a new execution must pass, in the order that all executions share. */
export function gatesFor(flow: Flow, trigger: Trigger | undefined): GateRequest[] {
  const gates: GateRequest[] = [];
  if (trigger && !trigger.allowConcurrent) gates.push({ id: triggerGateId(flow, trigger), capacity: 1 });
  const { concurrency } = flow;
  if (concurrency) {
    gates.push({ id: gateId(flow.key, "flow"), capacity: concurrency.limit, whenFull: refusal(concurrency) });
  }
  return gates;
}

/** This revision's limits by kind of gate, for the executions that earlier revisions left waiting. */
export function gateCapacities(flow: Flow): Record<string, number> {
  const ofTriggers = flow.triggers.map((trigger) => [triggerKind(trigger), trigger.allowConcurrent ? UNLIMITED : 1]);
  return { flow: flow.concurrency?.limit ?? UNLIMITED, ...Object.fromEntries(ofTriggers) };
}
