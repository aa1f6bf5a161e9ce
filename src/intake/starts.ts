import type { Flow } from "../flow/compiled.ts";
import { planExecution } from "../flow/new-execution.ts";
import { FlowScope } from "../flow/scope.ts";
import type { Particulars } from "../model/execution.ts";
import { TriplineError } from "../model/problem.ts";
import { storableKey } from "../model/storable-key.ts";
import { alertNotice, type Notify } from "../store/rules/notices.ts";
import type { Start, Started } from "../store/rules/start.ts";
import type { EventRow } from "../store/schema.ts";
import { triggerOf } from "./bound-trigger.ts";
import { backfillParticulars, originOf } from "./cursors/backfill-executions.ts";
import { reopening } from "./cursors/settle.ts";
import type { IntakeParts } from "./parts.ts";
import { planStoredEvent } from "./plan-stored-event.ts";

export interface ManualRun {
  flow: Flow;
  /** For a run whose FILE inputs were stored under its id first. */
  id?: string;
  particulars?: Particulars;
  startAt?: number;
  idempotencyKey?: string;
}

export async function startManualRun(parts: IntakeParts, run: ManualRun): Promise<Started> {
  const { flow, idempotencyKey } = run;
  const { store, jobs } = parts;
  refuseDisabled(flow);
  parts.checkRoom();
  const now = parts.host.clock.now();
  const { execution } = await planExecution({ ...run, scope: new FlowScope(flow, parts.surroundings), now });
  const identity =
    idempotencyKey === undefined
      ? undefined
      : { key: `${flow.key} ${storableKey(idempotencyKey)}`, keepUntil: now + parts.retention };

  const notice = manualRunNotice(parts, run, execution.id);

  execution.claim = jobs.reserve(flow.key, execution);
  let started: Started | undefined;
  try {
    started = await store.commit({ kind: "start", flow: flow.key, execution, identity, notice });
    return started;
  } finally {
    jobs.launch(flow.key, execution, started?.state);
  }
}

function manualRunNotice(
  { listeners }: IntakeParts,
  { flow, particulars }: ManualRun,
  executionId: string,
): Notify | undefined {
  if (listeners.of("MANUAL_RUN", flow.key).length === 0) return undefined;
  const message = `${flow.key} was run by hand${particulars?.startedBy ? `, by ${particulars.startedBy}` : ""}.`;
  return alertNotice("MANUAL_RUN", flow.key, { message, executionId });
}

/** Runs a stored event again, on the flow's current revision and past its filters and deduplication. */
export async function replayEvent(parts: IntakeParts, event: EventRow, particulars?: Particulars): Promise<Started> {
  const flow = parts.flows.current(event.flow);
  if (!flow || event.outcome === "REJECTED") {
    const why = flow ? "it was rejected, so its body was not kept" : `its flow ${event.flow} has been removed`;
    throw new TriplineError("event.not-replayable", {
      kind: "conflict",
      problem: `Event ${event.id} cannot be replayed: ${why}.`,
      fix: flow ? "Have the sender send it again." : "Bring the flow back first.",
    });
  }
  refuseDisabled(flow);
  parts.checkRoom();
  const linked = { originalId: event.executionId ?? undefined, ...particulars };
  const start = await startOfEvent(parts, flow, event, `Replayed after it was ${event.outcome}.`, linked);
  const execution = { ...start.execution, pins: [event.id, ...(start.execution.pins ?? [])] };
  return parts.store.commit({ ...start, execution }, { alongside: reopening(flow, event, execution.id) });
}

export async function startOfEvent(
  parts: IntakeParts,
  flow: Flow,
  event: EventRow,
  reason: string,
  particulars?: Particulars,
): Promise<Start & Required<Pick<Start, "event">>> {
  const { id, triggerId, data } = event;
  const origin = originOf(event);
  const given = origin ? { ...backfillParticulars(origin), ...particulars } : particulars;
  const { execution } = await planStoredEvent(parts, flow, triggerOf(flow, triggerId), data, given);
  return { kind: "start", flow: flow.key, execution, event: { id, triggerId, reason } };
}

export function refuseDisabled(flow: Flow): void {
  if (!flow.disabled) return;
  throw new TriplineError("flow.disabled", {
    kind: "conflict",
    problem: `The flow ${flow.key} is disabled.`,
    fix: "Remove `disabled: true` from it.",
  });
}
