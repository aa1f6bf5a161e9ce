import type { Partition } from "./brokers.ts";

export interface BatchContext {
  firstOffset: string;
  lastOffsetDelta: number;
  producerId: string;
  inTransaction: boolean;
}

/** A record as kafkajs decodes it. */
export interface RawRecord {
  offset: string;
  timestamp: string;
  key: Buffer | null;
  value: Buffer | null;
  headers: Record<string, Buffer | null | (Buffer | null)[]>;
  isControlRecord: boolean;
  batchContext: BatchContext;
}

export interface FetchedPartition {
  partition: number;
  abortedTransactions: { producerId: string; firstOffset: string }[];
  messages: RawRecord[];
}

export interface Fetched {
  partition: Partition;
  records: RawRecord[];
  /** Where to read on. Offsets have gaps, so it may lie well past the last record. */
  next: number;
}

/** Stands for a batch that has no record. It lies before every position, so all it does is to move `next` on. */
export function placeholderFor(batchContext: BatchContext): RawRecord {
  return { offset: "-1", timestamp: "0", key: null, value: null, headers: {}, isControlRecord: false, batchContext };
}

/** The records from `position` on, without transactions' markers and what was aborted. */
export function committedRecords(partition: Partition, answer: FetchedPartition, position: number): Fetched {
  const toCome = answer.abortedTransactions.toSorted((a, b) => Number(b.firstOffset) - Number(a.firstOffset));
  const aborting = new Set<string | undefined>();
  const records = answer.messages.filter(({ offset, isControlRecord, batchContext }) => {
    while (toCome.length > 0 && Number(toCome.at(-1)?.firstOffset) <= Number(offset))
      aborting.add(toCome.pop()?.producerId);
    // A producer's next marker after the start of an aborted transaction is the one that ends it.
    if (isControlRecord) aborting.delete(batchContext.producerId);
    const isAborted = batchContext.inTransaction && aborting.has(batchContext.producerId);
    return !isControlRecord && !isAborted && Number(offset) >= position;
  });
  const last = answer.messages.at(-1)?.batchContext;
  const next = last ? Number(last.firstOffset) + last.lastOffsetDelta + 1 : position;
  return { partition, records, next: Math.max(position, next) };
}
