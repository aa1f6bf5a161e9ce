import type { ExecutionFacts } from "../../flow/new-execution.ts";
import type { FinalState } from "../../model/states.ts";
import { type Data, ZonedTime } from "../../model/value.ts";
import type { SettleSlot } from "../../store/rules/settle-slot.ts";
import { isTimeTrigger, seriesId } from "./series.ts";

/** The slot is read from the event, so a restart or a replay settles it just as its first execution does. */
export function settlement(execution: ExecutionFacts, state: FinalState): SettleSlot[] {
  const { id, flow, trigger, eventId } = execution;
  if (!trigger || !isTimeTrigger(trigger) || eventId === undefined) return [];
  const { date, windowStart, windowEnd }: Data = execution.triggerVariables ?? {};
  const slot = windowStart ?? date;
  if (!(slot instanceof ZonedTime)) return [];
  return [
    {
      kind: "settleSlot",
      flow: flow.key,
      series: seriesId(flow.key, trigger),
      slot: Date.parse(slot.iso),
      windowEnd: windowEnd instanceof ZonedTime ? Date.parse(windowEnd.iso) : null,
      eventId,
      executionId: id,
      state,
    },
  ];
}
