import type { Labels } from "./execution.ts";
import type { State } from "./states.ts";

export const OUTCOMES = [
  "STARTED",
  "DUPLICATE",
  "FILTERED",
  "EMPTY",
  "BATCHED",
  "HELD",
  "SUPERSEDED",
  "INVALID",
  "REJECTED",
] as const;

/** What became of an event. Every stored event has one. */
export type Outcome = (typeof OUTCOMES)[number];

export interface Admission {
  eventId: string;
  outcome: Outcome;
  reason?: string;
  /** For a duplicate, the execution that the first delivery started. */
  executionId?: string;
  /** The state in which a new execution begins. */
  state?: State;
  labels?: Labels;
}

/** An event's place in a source that numbers its events, such as a partition's offset. */
export interface Serial {
  stream: string;
  number: number;
  /** Tells it from an event that had the same number before the stream was made anew. */
  stamp: string;
}

/** One fact that a trigger remembers about its source, such as an object's version or a partition's offset. */
export interface Mark {
  key: string;
  value: string;
}

export interface MarkChange {
  key: string;
  /** Null forgets the key. */
  value: string | null;
  /** Makes the change conditional on the stored value; null expects none. */
  expect?: string | null;
}
