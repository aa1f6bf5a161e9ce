import type { Batching, Flow, Trigger } from "../../flow/compiled.ts";
import { batchVariables, eventVariables } from "../../flow/new-execution.ts";
import { FlowScope } from "../../flow/scope.ts";
import { batchJson, type ClosedBy } from "../../model/batch.ts";
import { newId } from "../../model/ids.ts";
import { parseJson } from "../../model/json.ts";
import { describeError, isUnavailable } from "../../model/problem.ts";
import type { Data } from "../../model/value.ts";
import type { CloseBatch } from "../../store/batches/close.ts";
import type { Member, Stretch } from "../../store/batches/queries.ts";
import type { BackfillOrigin } from "../../store/batches/tables.ts";
import { alertNotice } from "../../store/rules/notices.ts";
import { backfillParticulars, yieldToLiveSlots } from "../cursors/backfill-executions.ts";
import type { IntakeParts } from "../parts.ts";
import { planStoredEvent } from "../plan-stored-event.ts";

/** The events of one key, and the rules by which they are gathered. */
export interface Gathering {
  parts: IntakeParts;
  flow: Flow;
  trigger: Trigger;
  batching: Batching;
  key: string;
  origin: BackfillOrigin | undefined;
}

export interface ClosedBatch {
  stretch: Stretch;
  members: Member[];
  closedBy: ClosedBy;
  /** Why it must not run. */
  incomplete?: string;
}

/** The first member at which `until` holds, looking only past the place `checked`. */
export async function findCompletion(
  { parts, flow, trigger, batching, key }: Gathering,
  members: Member[],
  checked: number,
): Promise<{ last?: Member; error?: string }> {
  const events: Data[] = [];
  const scope = new FlowScope(flow, parts.surroundings, () => batchVariables(key, "until", events));
  let error: string | undefined;
  for (const member of members) {
    events.push(eventVariables(trigger, parseJson(member.data) as Data));
    if (member.place <= checked && member !== members.at(-1)) continue;
    try {
      error = undefined;
      if (await batching.until?.render(scope)) return { last: member };
    } catch (thrown) {
      // It may well read an event that has yet to come.
      if (isUnavailable(thrown)) throw thrown;
      error = parts.surroundings.mask(describeError(thrown));
    }
  }
  return { error };
}

/** The change that stores a closed batch with its execution, or with the reason why it has none. */
export async function closingOf(gathering: Gathering, batch: ClosedBatch): Promise<CloseBatch> {
  const { parts, flow, trigger, key, origin } = gathering;
  const { stretch, members, closedBy, incomplete } = batch;
  const storedEvents = new Set(members.map(({ storedAs }) => storedAs)).size;
  const closing: CloseBatch = { kind: "closeBatch", flow: flow.key, stretch, storedEvents };
  if (members.length === 0) return closing;

  const data = batchJson(key, closedBy, members);
  const event = {
    id: newId(parts.host.clock.now()),
    revision: flow.revision,
    triggerId: trigger.id,
    origin: origin ? JSON.stringify(origin) : null,
    data,
  };
  const name = `batch of ${members.length}${key === "" ? "" : ` with the key ${JSON.stringify(key)}`}`;
  const refused = (outcome: "FILTERED" | "INVALID", reason: string): CloseBatch => ({
    ...closing,
    event: { ...event, outcome, reason },
    refusal: { outcome, reason: `${reason} Replay event ${event.id} to run the whole batch.` },
  });

  if (incomplete) {
    const message = parts.surroundings.mask(`A ${name} was not complete: ${incomplete}`);
    const alert = alertNotice("EVENT_MISSING", flow.key, { triggerId: trigger.id, message });
    return { ...refused("FILTERED", message), alert };
  }
  try {
    const { execution } = await planStoredEvent(parts, flow, trigger, data, origin && backfillParticulars(origin));
    if (origin) yieldToLiveSlots(execution, flow, trigger);
    const reason = parts.surroundings.mask(`A ${name}, closed by ${closedBy}.`);
    return { ...closing, event: { ...event, outcome: "STARTED", reason }, execution };
  } catch (error) {
    if (isUnavailable(error)) throw error;
    return refused("INVALID", parts.surroundings.mask(`A ${name} could not start: ${describeError(error)}`));
  }
}
