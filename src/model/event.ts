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
