import { timingSafeEqual } from "node:crypto";
import type { Flow, Trigger } from "../flow/compiled.ts";
import { FlowScope } from "../flow/scope.ts";
import type { FlowKey } from "../model/execution.ts";
import { describeError, TriplineError } from "../model/problem.ts";
import type { PushReply, PushRequest } from "../plugin/push.ts";
import { type BoundTrigger, bindTrigger } from "./bound-trigger.ts";
import type { Completions } from "./completions.ts";
import { emit } from "./emit.ts";
import type { IntakeParts } from "./parts.ts";
import { firstUnmet, pollFilters } from "./prepare.ts";

export interface Push {
  flow: FlowKey;
  key: string;
  request: PushRequest;
  /** The request is stored, and its answer now waits for an execution. */
  onWait?(): void;
}

/** Hands a request to the first of the flow's triggers that has this key. */
export async function receivePush(parts: IntakeParts, completions: Completions, push: Push): Promise<PushReply> {
  const flow = parts.flows.current(push.flow);
  const bound = flow && (await findByKey(parts, flow, push.key));
  if (!bound?.trigger.definition.receive) {
    // The same answer for an unknown flow and a wrong key, so that it tells a stranger nothing.
    throw new TriplineError("webhook.not-found", {
      kind: "not-found",
      problem: "No trigger has this URL.",
      fix: "Check the namespace, the flow's id and the trigger's key.",
    });
  }
  refuseIfDisabled(bound);
  if (bound.trigger.filters.length > 0) await refuseIfPostponed(parts, bound);
  const reply = bound.trigger.definition.receive({
    request: push.request,
    emit: (events, position) => emit(parts, bound, events, position),
    finished(executionId) {
      push.onWait?.();
      return completions.finished(executionId);
    },
    // Last, because V8 is thirty times slower at adding keys to a copy.
    ...bound.context,
  });
  return bound.trigger.definition.poll ? reportOnSource(parts, bound, reply) : reply;
}

const failingPushes = new WeakSet<Trigger>();

/** A trigger that polls turns to its source on a push too, and its next poll may be a long way off. */
async function reportOnSource(
  parts: IntakeParts,
  { flow, trigger }: BoundTrigger,
  reply: Promise<PushReply>,
): Promise<PushReply> {
  const report = (error: string | null): Promise<unknown> =>
    parts.store.commit({ kind: "reportTrigger", flow: flow.key, triggerId: trigger.id, error }).catch(() => undefined);
  try {
    const answer = await reply;
    if (failingPushes.delete(trigger)) await report(null);
    return answer;
  } catch (error) {
    if (error instanceof TriplineError && error.kind === "too-large") throw error;
    failingPushes.add(trigger);
    await report(parts.surroundings.mask(describeError(error)));
    // Whatever the cause, the sender must try again, and some never do after a 4xx.
    throw new TriplineError("webhook.source-failing", {
      kind: "unavailable",
      problem: "The trigger could not check its source or store what it found.",
      fix: "See `tripline triggers` for the cause, then send the request again.",
      cause: error,
    });
  }
}

async function findByKey(parts: IntakeParts, flow: Flow, key: string): Promise<BoundTrigger | undefined> {
  let unrendered: unknown;
  let disabled: BoundTrigger | undefined;
  for (const trigger of flow.triggers) {
    if (!trigger.definition.pushKey) continue;
    try {
      const bound = await bindTrigger(parts, flow, trigger);
      if (!isSameKey(trigger.definition.pushKey(bound.context.config), key)) continue;
      if (!trigger.disabled) return bound;
      disabled = bound;
    } catch (error) {
      unrendered = error;
    }
  }
  if (disabled || !unrendered) return disabled;
  // The key may be the right one, so the sender must try again. The cause is in the trigger's health.
  throw new TriplineError("webhook.not-ready", {
    kind: "unavailable",
    problem: "A trigger of this flow is failing, so the key could not be checked.",
    fix: "See `tripline triggers` for the cause, then send the request again.",
    cause: unrendered,
  });
}

function isSameKey(expected: string | undefined, given: string): boolean {
  if (!expected) return false;
  const expectedBytes = Buffer.from(expected);
  const givenBytes = Buffer.from(given);
  return expectedBytes.length === givenBytes.length && timingSafeEqual(expectedBytes, givenBytes);
}

function refuseIfDisabled({ flow, trigger }: BoundTrigger): void {
  if (!flow.disabled && !trigger.disabled) return;
  throw new TriplineError("webhook.disabled", {
    kind: "conflict",
    problem: `${flow.disabled ? "The flow" : `The trigger "${trigger.id}"`} is disabled.`,
    fix: "Remove `disabled: true` from the flow's file.",
  });
}

async function refuseIfPostponed({ surroundings }: IntakeParts, { flow, trigger }: BoundTrigger): Promise<void> {
  const unmet = await firstUnmet(pollFilters(trigger), new FlowScope(flow, surroundings));
  if (!unmet) return;
  throw new TriplineError("webhook.postponed", {
    kind: "unavailable",
    problem: `The trigger is not looking at its source until this holds: ${unmet.label}`,
    fix: "Send the request again later.",
  });
}
