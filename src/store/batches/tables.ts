// Events that wait for a batch stand in a queue, one for each trigger and key. The queue's job cuts batches off its
// front, so the batches of a key start in order and no event can be in two.
import type { FlowKey, Labels } from "../../model/execution.ts";
import type { AnyTable, Table } from "../table.ts";

export const BATCH_JOB = "batch";

/** A parcel at the edge of two batches is read for each, so it is best small beside a batch. */
export const MOST_IN_PARCEL = 250;

/** The backfill that an event came from. Its executions get these inputs and labels, so it is batched apart. */
export interface BackfillOrigin {
  id: string;
  /** JSON. */
  inputs?: string;
  labels?: Labels;
}

/** A queue has a row only while events wait in it. Its id is also its job's. */
export interface BatchQueueRow {
  id: string;
  flow: FlowKey;
  triggerId: string;
  /** Of the flow, when the last event joined. */
  revision: number;
  key: string;
  /** JSON of `BackfillOrigin`, for a backfill's queue. */
  origin: string | null;
  /** They have the places just before `nextPlace`. */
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
    origin: "text?",
    waiting: "integer",
    nextPlace: "integer",
  },
};

export interface BatchPlaceRow {
  queue: string;
  /** A parcel takes a place for each of its events, and this is the last. */
  place: number;
  eventId: string;
  joinedAt: number;
  /** The length of the event's data. */
  size: number;
  /** For a parcel, JSON of the lengths of its events. */
  sizes: string | null;
}

export const batchPlaces: Table<BatchPlaceRow, "queue" | "place"> = {
  name: "batch_places",
  key: ["queue", "place"],
  narrow: true,
  columns: { queue: "text", place: "integer", eventId: "text", joinedAt: "integer", size: "integer", sizes: "text?" },
};

export const batchTables: AnyTable[] = [batchQueues, batchPlaces];
