import type { Table } from "../table.ts";

/** The lane of the slots that run as they fall due. A backfill's lane is its id. */
export const LIVE = "";

/**
 * READY is to be looked at again by the cursor. RUNNING lasts from the slot's event to the end of its execution.
 * A slot that succeeds loses its row, and joins a range.
 */
export type SlotState = "WAITING" | "READY" | "RUNNING" | "RETRYING" | "FAILED" | "CANCELLED";

/** A slot that the cursor has passed and that has not succeeded. These rows are never pruned. */
export interface SlotRow {
  /** Names the trigger. It is also the id of the cursor's job. */
  series: string;
  slot: number;
  /** Null for a schedule's slot. */
  windowEnd: number | null;
  /** The time that its success will answer for. */
  coverFrom: number;
  coverTo: number;
  state: SlotState;
  lane: string;
  /** When a rerun was asked for while it ran, so that it has to run once more. */
  rerunAskedAt: number | null;
  attempts: number;
  /** When it began to wait, or its first attempt began. */
  since: number;
  /** JSON of a `RetryPolicy`. */
  retry: string | null;
  /** When its retry is due, or its wait runs out. */
  wakeAt: number | null;
  /** A series, and the first time in it that has yet to succeed. A window waits for one thing at a time. */
  waitsOn: string | null;
  waitsAt: number | null;
  eventId: string | null;
  executionId: string | null;
  reason: string | null;
}

export const slots: Table<SlotRow, "series" | "slot"> = {
  name: "slots",
  key: ["series", "slot"],
  narrow: true,
  columns: {
    series: "text",
    slot: "integer",
    windowEnd: "integer?",
    coverFrom: "integer",
    coverTo: "integer",
    state: "text",
    lane: "text",
    rerunAskedAt: "integer?",
    attempts: "integer",
    since: "integer",
    retry: "text?",
    wakeAt: "integer?",
    waitsOn: "text?",
    waitsAt: "integer?",
    eventId: "text?",
    executionId: "text?",
    reason: "text?",
  },
  indexes: [
    { name: "by_state", columns: ["series", "lane", "state", "slot"] },
    { name: "waking", columns: ["series", "wakeAt"], where: "wakeAt IS NOT NULL" },
    { name: "waiting", columns: ["waitsOn", "waitsAt"], where: "state = 'WAITING'" },
  ],
};

/** Time for which a series has succeeded. No two ranges of a series touch. */
export interface SuccessRow {
  series: string;
  fromTime: number;
  toTime: number;
}

export const successes: Table<SuccessRow, "series" | "fromTime"> = {
  name: "successes",
  key: ["series", "fromTime"],
  narrow: true,
  columns: { series: "text", fromTime: "integer", toTime: "integer" },
};
