import type { Reader } from "../dialect.ts";
import type { TriggerRef } from "../rules/triggers.ts";
import type { EventRow } from "../schema.ts";

export async function findEvent(read: Reader, id: string): Promise<EventRow | undefined> {
  const [row] = await read.query<EventRow>("SELECT * FROM events WHERE id = :id", { id });
  return row;
}

/** The oldest events that wait for their trigger to be resumed. */
export function heldEvents(read: Reader, { flow, triggerId }: TriggerRef, count: number): Promise<EventRow[]> {
  // The concatenation keeps the planner off the index by flow, which would walk the flow's whole history.
  return read.query(
    `SELECT * FROM events WHERE outcome = 'HELD' AND outcome <> 'STARTED' AND flow || '' = :flow AND triggerId = :triggerId
     ORDER BY id LIMIT :count`,
    { flow, triggerId, count },
  );
}
