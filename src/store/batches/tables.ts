// Events that wait for a batch stand in a queue, one for each trigger and key. The queue's job cuts batches off its
// front, so the batches of a key start in order and no event can be in two.
import type { FlowKey } from "../../model/execution.ts";
import type { AnyTable, Table } from "../table.ts";

export const BATCH_JOB = "batch";

/** A queue has a row only while events wait in it. Its id is also its job's. */
export interface BatchQueueRow {
  id: string;
  flow: FlowKey;
  triggerId: string;
  /** Of the flow, when the last event joined. */
  revision: number;
  key: string;
  waiting: number;
  nextPlace: number;
}

export const batchQueues: Table<BatchQueueRow, "id"> = {
  name: "batch_queues",
  key: ["id"],
  columns: {
    id: "text",
    flow: "text",
    triggerId: "text",
    revision: "integer",
    key: "text",
    waiting: "integer",
    nextPlace: "integer",
  },
};

export interface BatchPlaceRow {
  queue: string;
  place: number;
  eventId: string;
  joinedAt: number;
  /** The length of the event's data. */
  size: number;
}

export const batchPlaces: Table<BatchPlaceRow, "queue" | "place"> = {
  name: "batch_places",
  key: ["queue", "place"],
  narrow: true,
  columns: { queue: "text", place: "integer", eventId: "text", joinedAt: "integer", size: "integer" },
};

export const batchTables: AnyTable[] = [batchQueues, batchPlaces];
