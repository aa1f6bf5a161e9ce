import type { Outcome } from "../../model/event.ts";
import type { FlowKey, NewExecution } from "../../model/execution.ts";
import type { State } from "../../model/states.ts";
import { type EventRow, events } from "../schema.ts";
import type { Work } from "../work.ts";
import { type Identity, IdentityBook } from "./identities.ts";
import { type Birth, createExecutions } from "./new-executions.ts";
import { type Notify, notify } from "./notices.ts";

/** An execution with no new event: a manual run, a subflow, a replay, or a held event's. */
export interface Start {
  kind: "start" | "startRetry";
  flow: FlowKey;
  execution: NewExecution;
  identity?: Identity;
  /** Sent only if the execution is new. */
  notice?: Notify;
  /** A stored event to run. With `onlyIf`, nothing starts unless the event still has that outcome. */
  event?: { id: string; triggerId: string; reason: string; onlyIf?: Outcome };
}

export interface Started {
  /** The earlier execution, when the identity had been seen. Absent when `onlyIf` did not hold. */
  executionId?: string;
  /** Absent unless the execution is new. */
  state?: State;
}

export async function start(changes: Start[], work: Work): Promise<Started[]> {
  const identities = new IdentityBook(work);
  await identities.load(changes.flatMap(({ identity }) => identity ?? []));
  const outcomes = await outcomesOf(changes, work);

  const births: (Birth & { result: Started })[] = [];
  const startedEvents: Pick<EventRow, "id" | "outcome" | "reason" | "executionId">[] = [];
  const results = changes.map(({ flow, execution, identity, event }): Started => {
    const first = identity && identities.seen(identity);
    if (first) return { executionId: first.executionId ?? undefined };
    if (event?.onlyIf && outcomes.get(event.id) !== event.onlyIf) return {};

    if (identity) identities.record(identity, null, execution.id);
    // An event goes on naming its first execution.
    if (event && outcomes.get(event.id) !== "STARTED") {
      outcomes.set(event.id, "STARTED");
      startedEvents.push({ id: event.id, outcome: "STARTED", reason: event.reason, executionId: execution.id });
    }
    const result = { executionId: execution.id };
    births.push({ flow, triggerId: event?.triggerId ?? null, eventId: event?.id ?? null, execution, result });
    return result;
  });

  const states = await createExecutions(births, work);
  for (const [index, { result }] of births.entries()) result.state = states[index];
  await work.transaction.update(events, ["outcome", "reason", "executionId"], startedEvents);
  await identities.flush();
  await notify(
    changes.flatMap(({ notice }, index) => (notice && results[index]?.state ? notice : [])),
    work,
  );
  return results;
}

async function outcomesOf(changes: Start[], { transaction }: Work): Promise<Map<string, Outcome>> {
  const rows = await transaction.queryEach<Pick<EventRow, "id" | "outcome">>(
    "SELECT id, outcome FROM events WHERE id = :id",
    changes.flatMap(({ event }) => (event ? [{ id: event.id }] : [])),
  );
  return new Map(rows.map(({ id, outcome }) => [id, outcome]));
}

export interface SetOutcome extends Pick<EventRow, "id" | "flow" | "outcome" | "reason"> {
  kind: "setOutcome";
}

export async function setOutcome(changes: SetOutcome[], work: Work): Promise<undefined> {
  await work.transaction.update(events, ["outcome", "reason"], changes);
}
