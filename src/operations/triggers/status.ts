import type { Flow, Trigger } from "../../flow/compiled.ts";
import { findTrigger, findTriggers, troubledTriggers } from "../../store/queries/triggers.ts";
import { blankTrigger } from "../../store/rules/triggers.ts";
import type { TriggerRow } from "../../store/schema.ts";
import type { Service } from "../service.ts";

export const HEALTHS = ["OK", "FAILING", "PAUSED"] as const;

export interface NamedTrigger {
  flow: Flow;
  trigger: Trigger;
}

export interface TriggerHealth extends NamedTrigger {
  health: (typeof HEALTHS)[number];
  pausedBecause: string | undefined;
  lag: number;
}

export interface TriggerStatus extends TriggerHealth {
  row: TriggerRow;
}

function healthOf(flow: Flow, trigger: Trigger, row: TriggerRow | undefined): TriggerHealth {
  const isDisabled = flow.disabled || trigger.disabled;
  const pausedBecause = isDisabled ? "Its flow's source says `disabled: true`." : (row?.pausedBecause ?? undefined);
  const health = pausedBecause ? "PAUSED" : row?.failingSince == null ? "OK" : "FAILING";
  return { flow, trigger, health, pausedBecause, lag: row?.lag ?? 0 };
}

function statusOf(flow: Flow, trigger: Trigger, stored: TriggerRow | undefined): TriggerStatus {
  const row = stored ?? blankTrigger({ flow: flow.key, triggerId: trigger.id });
  return { ...healthOf(flow, trigger, row), row };
}

function lookUpIn(rows: TriggerRow[]): (flow: Flow, trigger: Trigger) => TriggerRow | undefined {
  const byFlow = Map.groupBy(rows, ({ flow }) => flow);
  return ({ key }, { id }) => byFlow.get(key)?.find(({ triggerId }) => triggerId === id);
}

/** Of each of these flows' triggers, in order. Only the rows of troubled ones are read, so it suits any number. */
export async function triggerHealths({ store }: Service, flows: readonly Flow[]): Promise<TriggerHealth[]> {
  const rowOf = lookUpIn(await troubledTriggers(store.read));
  const healths: TriggerHealth[] = [];
  for (const flow of flows) {
    for (const trigger of flow.triggers) healths.push(healthOf(flow, trigger, rowOf(flow, trigger)));
  }
  return healths;
}

export async function triggerStatuses({ store }: Service, triggers: NamedTrigger[]): Promise<TriggerStatus[]> {
  const refs = triggers.map(({ flow, trigger }) => ({ flow: flow.key, triggerId: trigger.id }));
  const rowOf = lookUpIn(await findTriggers(store.read, refs));
  return triggers.map(({ flow, trigger }) => statusOf(flow, trigger, rowOf(flow, trigger)));
}

export async function triggerStatus({ store }: Service, flow: Flow, trigger: Trigger): Promise<TriggerStatus> {
  return statusOf(flow, trigger, await findTrigger(store.read, { flow: flow.key, triggerId: trigger.id }));
}
