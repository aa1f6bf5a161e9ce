import type { Reader } from "../dialect.ts";
import type { EventRow } from "../schema.ts";
import type { BatchPlaceRow, BatchQueueRow } from "./tables.ts";

/** Consecutive places of one queue. */
export type Stretch = { queue: string; first: number; last: number };

export type Place = Pick<BatchPlaceRow, "place" | "joinedAt" | "size">;
export type Member = Pick<EventRow, "id" | "data"> & Pick<BatchPlaceRow, "place">;

export const IN_STRETCH = "queue = :queue AND place >= :first AND place <= :last";

/** An event that was superseded or replayed while it waited keeps its place, but is no member. */
export const MEMBERS = `FROM batch_places JOIN events ON events.id = eventId WHERE ${IN_STRETCH} AND outcome = 'BATCHED'`;

export async function findBatchQueue(read: Reader, id: string): Promise<BatchQueueRow | undefined> {
  const [row] = await read.query<BatchQueueRow>("SELECT * FROM batch_queues WHERE id = :id", { id });
  return row;
}

export function frontOfQueue(read: Reader, queue: string, count: number): Promise<Place[]> {
  const sql = "SELECT place, joinedAt, size FROM batch_places WHERE queue = :queue ORDER BY place LIMIT :count";
  return read.query(sql, { queue, count });
}

export function membersIn(read: Reader, stretch: Stretch): Promise<Member[]> {
  return read.query(`SELECT place, id, data ${MEMBERS} ORDER BY place`, stretch);
}

/** The queue in which an event waits. Only its own trigger's queues are searched. */
export async function batchQueueOf(
  read: Reader,
  { id, flow, triggerId }: Pick<EventRow, "id" | "flow" | "triggerId">,
): Promise<BatchQueueRow | undefined> {
  const [row] = await read.query<BatchQueueRow>(
    `SELECT * FROM batch_queues WHERE flow = :flow AND triggerId = :triggerId
       AND EXISTS (SELECT 1 FROM batch_places WHERE queue = batch_queues.id AND eventId = :id)`,
    { id, flow, triggerId },
  );
  return row;
}
