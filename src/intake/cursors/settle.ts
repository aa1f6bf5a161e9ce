import type { Flow, Trigger } from "../../flow/compiled.ts";
import { type ExecutionFacts, triggerVariables } from "../../flow/new-execution.ts";
import { parseJson } from "../../model/json.ts";
import type { FinalState } from "../../model/states.ts";
import { type Data, ZonedTime } from "../../model/value.ts";
import type { ReopenSlot, SettleSlot, SlotExecution } from "../../store/rules/settle-slot.ts";
import type { EventRow } from "../../store/schema.ts";
import { triggerOf } from "../bound-trigger.ts";
import { isTimeTrigger, seriesId } from "./series.ts";

/** The slot is read from the event, so a restart or a replay settles it just as its first execution does. */
export function settlement(execution: ExecutionFacts, state: FinalState): SettleSlot[] {
  const { id, flow, trigger, eventId } = execution;
  if (!trigger || !isTimeTrigger(trigger) || eventId === undefined) return [];
  const slot = slotOf(flow, trigger, execution.triggerVariables ?? {});
  return slot ? [{ kind: "settleSlot", ...slot, eventId, executionId: id, state }] : [];
}

/** Goes with a restart or a replay of this event, so that its slot counts as running meanwhile. */
export function reopening(flow: Flow, event: EventRow | undefined, executionId: string): ReopenSlot[] {
  const trigger = event && triggerOf(flow, event.triggerId);
  if (!trigger || !isTimeTrigger(trigger)) return [];
  const slot = slotOf(flow, trigger, triggerVariables(trigger, parseJson(event.data) as Data));
  return slot ? [{ kind: "reopenSlot", ...slot, eventId: event.id, executionId }] : [];
}

function slotOf(
  flow: Flow,
  trigger: Trigger,
  { date, windowStart, windowEnd }: Data,
): Omit<SlotExecution, "eventId" | "executionId"> | undefined {
  const slot = windowStart ?? date;
  if (!(slot instanceof ZonedTime)) return undefined;
  return {
    flow: flow.key,
    series: seriesId(flow.key, trigger),
    slot: Date.parse(slot.iso),
    windowEnd: windowEnd instanceof ZonedTime ? Date.parse(windowEnd.iso) : null,
  };
}
