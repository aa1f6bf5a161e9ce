import { SET_JSON_START } from "../../model/batch.ts";
import type { Reader } from "../dialect.ts";
import type { TriggerRef } from "../rules/triggers.ts";
import type { EventRow } from "../schema.ts";

export async function findEvent(read: Reader, id: string): Promise<EventRow | undefined> {
  const [row] = await findEvents(read, [id]);
  return row;
}

export function findEvents(read: Reader, ids: string[]): Promise<EventRow[]> {
  return read.queryEach(
    "SELECT * FROM events WHERE id = :id",
    ids.map((id) => ({ id })),
  );
}

/** The oldest events that wait for their trigger to be resumed. */
export function heldEvents(
  read: Reader,
  { flow, triggerId }: TriggerRef,
  count: number,
): Promise<{ id: string; size: number }[]> {
  // The concatenation keeps the planner off the index by flow, which would walk the flow's whole history.
  return read.query(
    `SELECT id, octet_length(data) AS size FROM events
     WHERE outcome = 'HELD' AND outcome <> 'STARTED' AND flow || '' = :flow AND triggerId = :triggerId
     ORDER BY id LIMIT :count`,
    { flow, triggerId, count },
  );
}

/** Those of these events that are held, or whose own execution no worker has ever taken up. */
export async function unstartedEvents(read: Reader, ids: string[]): Promise<EventRow[]> {
  if (ids.length === 0) return [];
  return read.queryEach(
    `SELECT * FROM events WHERE id = :id AND (outcome = 'HELD' OR (outcome = 'BATCHED' AND (executionId IS NULL OR EXISTS (
       SELECT 1 FROM jobs JOIN executions ON executions.id = jobs.id JOIN events batch ON batch.id = executions.eventId
       WHERE jobs.id = events.executionId AND jobs.epoch = 0 AND batch.data NOT LIKE '${SET_JSON_START}%'
     ))) OR (outcome = 'STARTED' AND EXISTS (
       SELECT 1 FROM jobs JOIN executions ON executions.id = jobs.id
       WHERE jobs.id = events.executionId AND jobs.epoch = 0
         AND executions.eventId = events.id AND executions.state <> 'CANCELLED'
     )))`,
    ids.map((id) => ({ id })),
  );
}

export type BriefEvent = Omit<EventRow, "origin" | "data">;

/** In the order of `ids`. */
export function briefEvents(read: Reader, ids: string[]): Promise<BriefEvent[]> {
  return read.queryEach(
    "SELECT id, flow, revision, triggerId, receivedAt, outcome, reason, executionId, subject FROM events WHERE id = :id",
    ids.map((id) => ({ id })),
  );
}
