import type { Flow } from "../../flow/compiled.ts";
import type { FlowKey } from "../../model/execution.ts";
import type { Topic } from "../../model/notice.ts";
import type { Interest } from "../../plugin/observer.ts";
import { type BoundTrigger, bindTrigger } from "../bound-trigger.ts";
import type { IntakeParts } from "../parts.ts";

const ANY_FLOW = "*";
const NOBODY: readonly Listener[] = [];

export interface Listener extends BoundTrigger {
  readonly name: string;
  readonly interest: Interest;
}

/** The triggers that listen to the service, found by topic and flow without a look at any other. */
export class Listeners {
  private readonly byTopic = new Map<Topic, Map<FlowKey, Set<Listener>>>();
  private readonly byOwner = new Map<FlowKey, Listener[]>();

  /** Every execution asks this as it starts and ends, so with no listener it is one look-up. */
  of(topic: Topic, flow: FlowKey): readonly Listener[] {
    const byFlow = this.byTopic.get(topic);
    const named = byFlow?.get(flow);
    const general = byFlow?.get(ANY_FLOW);
    return named || general ? [...(named ?? []), ...(general ?? [])] : NOBODY;
  }

  find(flow: FlowKey, triggerId: string | null): Listener | undefined {
    return this.byOwner.get(flow)?.find(({ trigger }) => trigger.id === triggerId);
  }

  /** Takes in a flow that was added or revised, or forgets one that was removed. */
  async follow(parts: IntakeParts, key: FlowKey, flow: Flow | undefined): Promise<void> {
    const fresh =
      flow && !flow.disabled && flow.triggers.some(({ definition }) => definition.observer)
        ? await this.listenersIn(parts, flow)
        : [];
    if (parts.flows.current(key) !== flow) return;
    for (const listener of this.byOwner.get(key) ?? []) for (const set of this.setsOf(listener)) set.delete(listener);
    for (const listener of fresh) for (const set of this.setsOf(listener)) set.add(listener);
    if (fresh.length > 0) this.byOwner.set(key, fresh);
    else this.byOwner.delete(key);
  }

  private async listenersIn(parts: IntakeParts, flow: Flow): Promise<Listener[]> {
    const listeners: Listener[] = [];
    for (const trigger of flow.triggers) {
      const { observer } = trigger.definition;
      if (!observer || trigger.disabled) continue;
      try {
        const bound = await bindTrigger(parts, flow, trigger);
        const interest = observer.interest(bound.context.config, trigger.filters);
        listeners.push({ ...bound, name: `${flow.key} ${trigger.id}`, interest });
      } catch {
        // Its keys do not render, which its source job shows in its health.
      }
    }
    return listeners;
  }

  private *setsOf({ interest: { topics, flows = [ANY_FLOW] } }: Listener): Generator<Set<Listener>> {
    for (const topic of topics) {
      const byFlow = this.byTopic.getOrInsert(topic, new Map());
      for (const flow of flows) yield byFlow.getOrInsert(flow, new Set());
    }
  }
}
