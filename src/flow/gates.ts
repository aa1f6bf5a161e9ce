import type { Stop } from "../model/execution.ts";
import { type FlowLimits, type GateRequest, gateId } from "../model/gates.ts";
import { andThen } from "../model/maybe.ts";
import { storableKey } from "../model/storable-key.ts";
import type { Scope } from "../model/template.ts";
import type { MaybePromise } from "../model/value.ts";
import type { Concurrency, Flow, Trigger } from "./compiled.ts";

const UNLIMITED = Number.MAX_SAFE_INTEGER;

const triggerKind = ({ id }: Trigger): string => `trigger/${id}`;

export function triggerGateId(flow: Flow, trigger: Trigger): string {
  return gateId(flow.key, triggerKind(trigger));
}

function triggerLimit({ definition, given, allowConcurrent }: Trigger): number {
  return definition.limit?.(given) ?? (allowConcurrent ? UNLIMITED : 1);
}

function refusal({ limit, behavior }: Concurrency): Stop | undefined {
  if (behavior === "QUEUE") return undefined;
  const reason = `The flow was at its concurrency limit of ${limit}, and its behavior is ${behavior}.`;
  return { state: behavior === "FAIL" ? "FAILED" : "CANCELLED", reason };
}

/** The gates that a new execution must pass, in the order that all share: trigger, key, flow, rate. */
export function gatesFor(flow: Flow, trigger: Trigger | undefined, scope: () => Scope): MaybePromise<GateRequest[]> {
  const { concurrency, rateLimit } = flow;
  const gates: GateRequest[] = [];
  const capacity = trigger ? triggerLimit(trigger) : UNLIMITED;
  if (trigger && capacity < UNLIMITED) gates.push({ id: triggerGateId(flow, trigger), capacity });
  if (!concurrency && !rateLimit) return gates;

  return andThen(concurrency?.key?.render(scope()), (key) =>
    andThen(rateLimit?.key?.render(scope()), (rateKey) => {
      if (concurrency) gates.push(...concurrencyGates(flow, concurrency, key));
      if (rateLimit) {
        const id = gateId(flow.key, "rate", rateKey && storableKey(rateKey));
        gates.push({ id, capacity: rateLimit.limit, period: rateLimit.per });
      }
      return gates;
    }),
  );
}

function concurrencyGates(flow: Flow, concurrency: Concurrency, key: string | undefined): GateRequest[] {
  const { limit, total } = concurrency;
  const id = key === undefined ? gateId(flow.key, "flow") : gateId(flow.key, "key", storableKey(key));
  const own = { id, capacity: limit, whenFull: refusal(concurrency) };
  return total === undefined ? [own] : [own, { id: gateId(flow.key, "total"), capacity: total }];
}

/** This revision's limits, for the executions that earlier revisions left waiting. */
export function limitsOf(flow: Flow): FlowLimits {
  const { triggers, concurrency, rateLimit } = flow;
  const ofTriggers = triggers.map((trigger) => [triggerKind(trigger), triggerLimit(trigger)]);
  const limit = concurrency?.limit ?? UNLIMITED;
  // Adding or removing the key never lets a backlog loose: it keeps to the new limit in its old way.
  const total = concurrency?.key ? (concurrency.total ?? UNLIMITED) : limit;
  const capacities = { flow: limit, key: limit, total, rate: rateLimit?.limit ?? UNLIMITED };
  return {
    capacities: { ...capacities, ...Object.fromEntries(ofTriggers) },
    ratePeriod: rateLimit?.per ?? 0,
    keys: keysOf(flow),
  };
}

function keysOf({ triggers, concurrency, rateLimit }: Flow): FlowLimits["keys"] {
  const ofTriggers = triggers.map((trigger) => [triggerKind(trigger), triggerLimit(trigger) < UNLIMITED ? "" : null]);
  return {
    concurrency: concurrency ? String(concurrency.key?.written ?? "") : null,
    total: concurrency?.total === undefined ? null : "",
    rate: rateLimit ? String(rateLimit.key?.written ?? "") : null,
    ...Object.fromEntries(ofTriggers),
  };
}
