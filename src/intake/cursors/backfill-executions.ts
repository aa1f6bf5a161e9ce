import type { Flow, Trigger } from "../../flow/compiled.ts";
import { triggerGateId } from "../../flow/gates.ts";
import type { NewExecution, Particulars } from "../../model/execution.ts";
import { parseJson } from "../../model/json.ts";
import type { Data } from "../../model/value.ts";
import type { BackfillOrigin } from "../../store/batches/tables.ts";

const BACKFILL_PRIORITY = 1;

export function originOf({ origin }: { origin: string | null }): BackfillOrigin | undefined {
  return origin === null ? undefined : JSON.parse(origin);
}

export function backfillParticulars({ id, inputs, labels }: BackfillOrigin): Particulars {
  return {
    inputs: inputs === undefined ? undefined : (parseJson(inputs) as Data),
    labels: { ...labels, "system.backfill": id },
  };
}

/** A backfill's own limit stands in for the trigger's gate, and at the flow's gate it lets live slots go first. */
export function yieldToLiveSlots(execution: NewExecution, flow: Flow, trigger: Trigger): void {
  const triggerGate = triggerGateId(flow, trigger);
  execution.gates = execution.gates?.filter(({ id }) => id !== triggerGate);
  execution.priority = BACKFILL_PRIORITY;
}
