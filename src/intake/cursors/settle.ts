import type { Flow, Trigger } from "../../flow/compiled.ts";
import { type ExecutionFacts, eventVariables, storedTriggerVariables } from "../../flow/new-execution.ts";
import { parseJson } from "../../model/json.ts";
import type { FinalState } from "../../model/states.ts";
import { type Data, ZonedTime } from "../../model/value.ts";
import type { CloseBatch } from "../../store/batches/close.ts";
import type { Member } from "../../store/batches/queries.ts";
import type { Change } from "../../store/rules/index.ts";
import type { ReopenSlot, SettleSlot, SlotExecution } from "../../store/rules/settle-slot.ts";
import type { EventRow } from "../../store/schema.ts";
import { triggerOf } from "../bound-trigger.ts";
import { isTimeTrigger, seriesId } from "./series.ts";

/** The slot is read from the event, so a restart or a replay settles it just as its first execution does. */
export function settlement(execution: ExecutionFacts, state: FinalState): SettleSlot[] {
  const { id, flow, trigger, eventId } = execution;
  if (!trigger || !isTimeTrigger(trigger) || eventId === undefined) return [];
  const slots = slotsOf(flow, trigger, execution.triggerVariables ?? {});
  return slots.map((slot) => ({ kind: "settleSlot", ...slot, eventId, executionId: id, state }));
}

/** Goes with a restart or a replay of this event, so that its slot counts as running meanwhile. */
export function reopening(flow: Flow, event: EventRow | undefined, executionId: string): ReopenSlot[] {
  const trigger = event && triggerOf(flow, event.triggerId);
  if (!trigger || !isTimeTrigger(trigger)) return [];
  const slots = slotsOf(flow, trigger, storedTriggerVariables(trigger, event.data));
  return slots.map((slot) => ({ kind: "reopenSlot", ...slot, eventId: event.id, executionId }));
}

/** Goes with the closing of a batch: its slots then follow its execution, or fail if it has none. */
export function handOver(flow: Flow, trigger: Trigger, members: Member[], { event, execution }: CloseBatch): Change[] {
  if (!event || !isTimeTrigger(trigger)) return [];
  return members.flatMap(({ storedAs: id, data }) =>
    slotsOf(flow, trigger, eventVariables(trigger, parseJson(data) as Data)).map((slot): Change => {
      if (!execution) return { kind: "settleSlot", ...slot, eventId: id, executionId: null, state: "FAILED" };
      return { kind: "reopenSlot", ...slot, memberId: id, eventId: event.id, executionId: execution.id };
    }),
  );
}

function slotsOf(flow: Flow, trigger: Trigger, variables: Data): Omit<SlotExecution, "eventId" | "executionId">[] {
  const events = (variables.events as Data[] | undefined) ?? [variables];
  return events.flatMap((event) => slotOf(flow, trigger, event) ?? []);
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
