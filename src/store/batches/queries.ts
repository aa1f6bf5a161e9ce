import { type BatchMember, eventsInParcel } from "../../model/batch.ts";
import type { Reader } from "../dialect.ts";
import type { EventRow } from "../schema.ts";
import { type BatchPlaceRow, type BatchQueueRow, MOST_IN_PARCEL } from "./tables.ts";

/** Consecutive places of one queue. `lastRow` lies past `last` when the stretch ends inside a parcel. */
export type Stretch = { queue: string; first: number; last: number; lastRow: number };

export interface Place extends Pick<BatchPlaceRow, "place" | "joinedAt" | "size"> {
  /** The `place` of the row that holds it. */
  row: number;
}

export interface Member extends BatchMember {
  place: number;
  /** The stored event that it waits as: its own, or a parcel. */
  storedAs: string;
}

/** An event that was superseded or replayed while it waited keeps its place, but is no member. */
export const MEMBER_ROWS = `FROM batch_places JOIN events ON events.id = eventId
  WHERE queue = :queue AND place >= :first AND place <= :lastRow AND outcome = 'BATCHED'`;

export async function findBatchQueue(read: Reader, id: string): Promise<BatchQueueRow | undefined> {
  const [row] = await read.query<BatchQueueRow>("SELECT * FROM batch_queues WHERE id = :id", { id });
  return row;
}

export async function frontOfQueue(read: Reader, queue: BatchQueueRow, count: number): Promise<Place[]> {
  const first = queue.nextPlace - queue.waiting;
  const rows = await read.query<Omit<BatchPlaceRow, "queue" | "eventId">>(
    "SELECT place, joinedAt, size, sizes FROM batch_places WHERE queue = :queue AND place < :beyond ORDER BY place",
    { queue: queue.id, beyond: first + count + MOST_IN_PARCEL },
  );
  const places: Place[] = [];
  for (const { place: row, joinedAt, size, sizes } of rows) {
    const inRow: number[] = sizes === null ? [size] : JSON.parse(sizes);
    let place = row - inRow.length;
    for (const size of inRow) if (++place >= first) places.push({ place, row, joinedAt, size });
  }
  return places.slice(0, count);
}

export async function membersIn(read: Reader, stretch: Stretch): Promise<Member[]> {
  const rows = await read.query<Pick<EventRow, "id" | "data"> & Pick<BatchPlaceRow, "place" | "sizes">>(
    `SELECT place, sizes, id, data ${MEMBER_ROWS} ORDER BY place`,
    stretch,
  );
  const members: Member[] = [];
  for (const row of rows) {
    const inRow = row.sizes === null ? [row.data] : eventsInParcel(row.data);
    const id = row.sizes === null ? row.id : null;
    let place = row.place - inRow.length;
    for (const data of inRow) {
      if (++place >= stretch.first && place <= stretch.last) members.push({ place, id, data, storedAs: row.id });
    }
  }
  return members;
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
