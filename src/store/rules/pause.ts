import { heldEvents } from "../queries/events.ts";
import type { Work } from "../work.ts";
import type { TriggerRef } from "./triggers.ts";

export interface SetPaused extends TriggerRef {
  kind: "setPaused";
  /** Null resumes. */
  because: string | null;
}

export async function setPaused(changes: SetPaused[], work: Work): Promise<undefined> {
  const book = work.triggers;
  await book.load(changes);
  for (const change of changes) {
    const row = book.edit(change);
    row.pausedBecause = change.because;
    row.holdsBecause = await reasonToHold(change, work);
  }
}

async function reasonToHold(change: SetPaused, { transaction }: Work): Promise<string | null> {
  const { because } = change;
  if (because !== null) return `The trigger is paused, and will start this when it is resumed. ${because}`;
  const [held] = await heldEvents(transaction, change, 1);
  return held ? "The trigger was just resumed, and will start this after the events that it held." : null;
}

export const NEARLY_CAUGHT_UP = "The trigger was just resumed, and will start this after the last few that it held.";

/** A resumed trigger has started what it found held. Unless more were held meanwhile, new events need not queue. */
export interface CaughtUp extends TriggerRef {
  kind: "caughtUp";
}

export async function caughtUp(changes: CaughtUp[], { triggers: book, transaction }: Work): Promise<undefined> {
  await book.load(changes);
  for (const change of changes) {
    if (book.get(change).pausedBecause !== null) continue;
    const [held] = await heldEvents(transaction, change, 1);
    book.edit(change).holdsBecause = held ? NEARLY_CAUGHT_UP : null;
  }
}
