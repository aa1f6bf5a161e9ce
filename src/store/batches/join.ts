import type { FlowKey } from "../../model/execution.ts";
import { storableKey } from "../../model/storable-key.ts";
import { type WakeJob, wakeJob } from "../rules/jobs.ts";
import { type EventRow, events } from "../schema.ts";
import type { Work } from "../work.ts";
import {
  BATCH_JOB,
  type BackfillOrigin,
  type BatchPlaceRow,
  type BatchQueueRow,
  batchPlaces,
  batchQueues,
} from "./tables.ts";

export const BATCHED_REASON = "It waits for a batch.";

/** Which batch an event joins, and when that batch's job next has to look. */
export interface BatchTicket {
  key: string;
  origin?: BackfillOrigin;
  /** Once this many events wait. */
  lookAtCount: number;
  /** So many milliseconds after the first. */
  lookAfter: number;
}

export interface Joiner extends Pick<BatchQueueRow, "flow" | "triggerId" | "revision"> {
  eventId: string;
  size: number;
  /** Of a parcel's events. */
  sizes?: number[];
  ticket: BatchTicket;
}

/** Puts events at the end of their queues. */
export async function joinBatches(joiners: Joiner[], work: Work): Promise<void> {
  if (joiners.length === 0) return;
  const { transaction, now } = work;
  const placed = joiners.map((joiner) => ({ joiner, id: queueId(joiner) }));
  const wanted = [...new Set(placed.map(({ id }) => id))].map((id) => ({ id }));
  const queues = new Map((await transaction.find(batchQueues, wanted)).map((queue) => [queue.id, queue]));

  const wakes = new Map<string, WakeJob>();
  const places = placed.map(({ joiner, id }): BatchPlaceRow => {
    const { flow, revision, eventId, size, sizes, ticket } = joiner;
    const queue = queues.getOrInsertComputed(id, () => emptyQueue(id, joiner));
    const count = sizes?.length ?? 1;
    queue.revision = revision;
    queue.waiting += count;
    queue.nextPlace += count;
    if (queue.waiting >= ticket.lookAtCount) wakes.set(id, wakeQueue(flow, id));
    else if (queue.waiting === count) wakes.set(id, wakeQueue(flow, id, now + ticket.lookAfter));
    const place = queue.nextPlace - 1;
    return { queue: id, place, eventId, joinedAt: now, size, sizes: sizes ? JSON.stringify(sizes) : null };
  });
  await transaction.insert(batchPlaces, places);
  await transaction.insert(batchQueues, [...queues.values()], "replace");
  await wakeJob([...wakes.values()], work);
}

function queueId({ flow, triggerId, ticket }: Joiner): string {
  return `${BATCH_JOB} ${flow} ${triggerId} ${ticket.origin?.id ?? ""}${storableKey(ticket.key)}`;
}

function emptyQueue(id: string, { flow, triggerId, revision, ticket }: Joiner): BatchQueueRow {
  const origin = ticket.origin ? JSON.stringify(ticket.origin) : null;
  return { id, flow, triggerId, revision, key: ticket.key, origin, waiting: 0, nextPlace: 0 };
}

function wakeQueue(flow: FlowKey, id: string, dueAt?: number): WakeJob {
  return { kind: "wakeJob", flow, id, jobKind: BATCH_JOB, dueAt };
}

/** Has an event that was held join its batch, if it is still held. */
export interface BatchHeld extends Joiner {
  kind: "batchHeld";
}

export async function batchHeld(changes: BatchHeld[], work: Work): Promise<undefined> {
  const held = await work.transaction.queryEach<Pick<EventRow, "id">>(
    "SELECT id FROM events WHERE id = :id AND outcome = 'HELD'",
    changes.map(({ eventId }) => ({ id: eventId })),
  );
  const stillHeld = new Set(held.map(({ id }) => id));
  await work.transaction.update(
    events,
    ["outcome", "reason"],
    held.map(({ id }) => ({ id, outcome: "BATCHED" as const, reason: BATCHED_REASON })),
  );
  await joinBatches(
    changes.filter(({ eventId }) => stillHeld.has(eventId)),
    work,
  );
}

/** Has a flow's open batches look at its new revision. */
export interface WakeBatches {
  kind: "wakeBatches";
  flow: FlowKey;
}

export async function wakeBatches(changes: WakeBatches[], { jobs }: Work): Promise<undefined> {
  for (const { flow } of changes) {
    for (const job of await jobs.loadByPrefix(`${BATCH_JOB} ${flow}`)) jobs.call(job);
  }
}
