import type { Filter, Flow, Trigger } from "../flow/compiled.ts";
import { withNames } from "../flow/config/plan.ts";
import { eventVariables, type PlannedExecution, planExecution } from "../flow/new-execution.ts";
import { FlowScope } from "../flow/scope.ts";
import type { Serial } from "../model/event.ts";
import type { Labels, Particulars } from "../model/execution.ts";
import { newId } from "../model/ids.ts";
import { toJson } from "../model/json.ts";
import { andThen } from "../model/maybe.ts";
import { describeError, isUnavailable, TriplineError } from "../model/problem.ts";
import { storableKey } from "../model/storable-key.ts";
import type { Scope } from "../model/template.ts";
import type { Data, MaybePromise } from "../model/value.ts";
import type { SourceEvent } from "../plugin/trigger.ts";
import type { NewEvent } from "../store/rules/admit.ts";
import type { Identity } from "../store/rules/identities.ts";
import { serialKey } from "../store/serials.ts";
import { batchTicket } from "./batches/ticket.ts";
import { type BoundTrigger, stateScope } from "./bound-trigger.ts";
import type { IntakeParts } from "./parts.ts";

export interface PreparedEvent {
  event: NewEvent;
  labels?: Labels;
}

/** Holds an event against the keys that every trigger has, and makes it ready to store. */
export async function prepareEvent(
  parts: IntakeParts,
  bound: BoundTrigger,
  source: SourceEvent,
  particulars?: Particulars,
): Promise<PreparedEvent> {
  const { flow, trigger } = bound;
  const now = parts.host.clock.now();
  const event = storedForm(source, now);
  if (event.refusal) return { event };

  const scope = eventScope(parts, flow, trigger, source.data);
  try {
    const unmet = trigger.filters.length > 0 && (await firstUnmet(eventFilters(trigger), scope));
    if (unmet)
      return { event: { ...event, refusal: { outcome: "FILTERED", reason: `It did not pass ${unmet.label}` } } };

    const names = source.identity === undefined ? source.covers : [source.identity];
    if (names)
      event.identities = names.map((name) => ({ key: identityKey(bound, name), keepUntil: now + parts.retention }));
    if (source.serial) event.identities = [serialIdentity(bound, source.serial, now + parts.retention)];
    if (trigger.dedupe)
      event.identities = [...(event.identities ?? []), await dedupeKey(parts, bound, trigger.dedupe, scope)];

    if (trigger.batch) {
      event.batch = await batchTicket(trigger.batch, scope);
      return { event };
    }
    const inherited = trigger.definition.observer?.inheritance?.(source.data);
    const { execution, labels } = await planForEvent({
      flow,
      trigger,
      scope,
      now,
      particulars: inherited ?? particulars,
    });
    event.execution = execution;
    return { event, labels };
  } catch (error) {
    if (isUnavailable(error)) throw error;
    const reason = parts.surroundings.mask(describeError(error));
    return { event: { ...event, refusal: { outcome: "INVALID", reason } } };
  }
}

export function identityKey({ scope }: BoundTrigger, identity: string): string {
  return scope + storableKey(identity);
}

function serialIdentity(bound: BoundTrigger, { stream, number, stamp }: Serial, keepUntil: number): Identity {
  return { key: serialKey(identityKey(bound, stream), number, stamp), keepUntil, isSerial: true };
}

// Keys are set only when they have a value, since every key is copied to the store's thread.
function storedForm(source: SourceEvent, now: number): NewEvent {
  const event: NewEvent = { id: source.id ?? newId(now), data: toJson(source.data) };
  if (source.subject !== undefined) event.subject = source.subject;
  if (source.refusal) event.refusal = source.refusal;
  if (source.marks) event.marks = source.marks;
  if (source.supersedes) event.supersedes = source.supersedes;
  return event;
}

export function eventScope(
  { surroundings }: Pick<IntakeParts, "surroundings">,
  flow: Flow,
  trigger: Trigger | undefined,
  data: Data,
): Scope {
  let variables: Data | undefined;
  const scope = new FlowScope(flow, surroundings, () => {
    variables ??= eventVariables(trigger, data);
    return variables;
  });
  const names = trigger?.definition.observer?.names?.(data);
  return names ? withNames(scope, names) : scope;
}

/** On a trigger that polls, a filter that reads no event puts the poll off instead of dropping what it would find. */
export function pollFilters({ definition, filters }: Trigger): readonly Filter[] {
  return definition.poll ? filters.filter(({ readsEvent }) => !readsEvent) : [];
}

function eventFilters({ definition, filters }: Trigger): readonly Filter[] {
  return definition.poll ? filters.filter(({ readsEvent }) => readsEvent) : filters;
}

export async function firstUnmet(filters: readonly Filter[], scope: Scope): Promise<Filter | undefined> {
  for (const filter of filters) if (!(await filter.holds(scope))) return filter;
  return undefined;
}

async function dedupeKey(
  { host, retention }: IntakeParts,
  { flow, trigger }: BoundTrigger,
  { key, window }: NonNullable<Trigger["dedupe"]>,
  scope: Scope,
): Promise<Identity> {
  const text = await key.render(scope);
  if (text.trim() === "") {
    throw new TriplineError("event.empty-dedupe-key", {
      problem: "Its dedupe key is empty, so it cannot be told from other events.",
      fix: "Make dedupe.key read a field that every event has, then replay this event.",
    });
  }
  // It stays as long as its event anyway, and were it due sooner, every round of pruning would look at it.
  const keepUntil = Number.isFinite(window) ? host.clock.now() + Math.max(window, retention) : null;
  return { key: stateScope(flow, trigger, "dedupe") + storableKey(text), keepUntil, window };
}

export interface EventPlan {
  flow: Flow;
  trigger: Trigger | undefined;
  scope: Scope;
  now: number;
  /** Laid over what the trigger gives. */
  particulars?: Particulars;
}

/** Plans an event's execution, with the inputs and labels that its trigger derives from it. */
export function planForEvent(plan: EventPlan): MaybePromise<PlannedExecution> {
  const { trigger, scope, particulars } = plan;
  if (!trigger?.inputs && !trigger?.labels) return planExecution(plan);
  return andThen(trigger.inputs?.render(scope), (inputs) =>
    andThen(trigger.labels?.render(scope), (labels) =>
      planExecution({
        ...plan,
        particulars: {
          ...particulars,
          inputs: { ...inputs, ...particulars?.inputs },
          labels: { ...labels, ...particulars?.labels },
        },
      }),
    ),
  );
}
