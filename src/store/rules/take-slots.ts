import type { FlowKey } from "../../model/execution.ts";
import type { TimeRange } from "../../model/time-range.ts";
import type { EventRow } from "../schema.ts";
import { type SlotRow, slots } from "../slots/schema.ts";
import { addSuccesses, firstGaps, releaseWaiters } from "../slots/successes.ts";
import type { Work } from "../work.ts";
import { callCursors, isWatching, succeed } from "./settle-slot.ts";

/** What one step of a cursor did with its slots. It goes with that step's events and the cursor's new position. */
export interface TakeSlots {
  kind: "takeSlots";
  flow: FlowKey;
  /** The flows that it waits on. Their locks keep a success there from slipping past a window that begins to wait. */
  otherFlows: FlowKey[];
  series: string;
  /** WAITING, or RUNNING with an event that is admitted in the same commit. */
  rows: SlotRow[];
  /** A retry or the end of a wait is due. */
  wake?: boolean;
  /** The dependencies may have changed, so every waiting window has to be looked at again. */
  recheck?: boolean;
  /** Time that counts as succeeded without running. */
  done?: TimeRange;
}

export async function takeSlots(changes: TakeSlots[], work: Work): Promise<undefined> {
  for (const change of changes) {
    if (change.wake || change.recheck || change.done) await revise(change, work);
  }
  const rows = changes.flatMap(({ rows }) => rows);
  const passed = await noteOutcomes(rows.filter(inState("RUNNING")), work);
  await work.transaction.insert(slots, rows, "replace");
  await work.transaction.remove(slots, passed);
  // A window that its conditions leave out must not hold up those that depend on it. A schedule's slot stays a gap.
  await succeed(
    passed.filter(({ windowEnd }) => windowEnd !== null),
    work,
  );
  await callCursors([...passed, ...rows.filter(inState("FAILED"))], work, isWatching);
  await catchUpWaiters(rows.filter(inState("WAITING")), work);
}

function inState(state: SlotRow["state"]): (row: SlotRow) => boolean {
  return (row) => row.state === state;
}

/** Gives the slots that will have no execution of their own. */
async function noteOutcomes(taken: SlotRow[], { transaction, jobs }: Work): Promise<SlotRow[]> {
  const unstarted = taken.filter(({ executionId }) => !jobs.get(executionId ?? ""));
  const events = await transaction.queryEach<Pick<EventRow, "outcome" | "reason" | "executionId">>(
    "SELECT outcome, reason, executionId FROM events WHERE id = :id",
    unstarted.map(({ eventId }) => ({ id: eventId })),
  );
  return unstarted.filter((row, index) => {
    const event = events[index];
    if (!event) throw new Error("A slot can only be taken together with its event.");
    row.executionId = event.executionId;
    if (event.outcome === "INVALID") Object.assign(row, { state: "FAILED", reason: event.reason });
    return !["STARTED", "HELD", "BATCHED", "INVALID"].includes(event.outcome);
  });
}

/** What a window waits for may have succeeded between the cursor's look and this commit. */
async function catchUpWaiters(waiting: SlotRow[], work: Work): Promise<void> {
  const places = waiting.map(({ waitsOn, waitsAt }) => ({ series: waitsOn ?? "", time: waitsAt ?? 0 }));
  const gaps = await firstGaps(work.transaction, places);
  const met = places.filter(({ time }, index) => gaps[index] !== time);
  await releaseWaiters(
    met.map(({ series, time }) => ({ series, from: time, to: time })),
    work,
  );
}

async function revise({ series, wake, recheck, done }: TakeSlots, work: Work): Promise<void> {
  const { transaction, now } = work;
  if (done) {
    await transaction.execute("DELETE FROM slots WHERE series = :series AND slot <= :to AND state <> 'RUNNING'", {
      series,
      to: done.to,
    });
    await addSuccesses([{ series, ...done }], work);
    await releaseWaiters([{ series, ...done }], work);
  }
  const makeReady = "UPDATE slots SET state = 'READY', wakeAt = NULL WHERE series = :series";
  if (recheck) await transaction.execute(`${makeReady} AND state = 'WAITING'`, { series });
  if (wake) {
    const due = "wakeAt IS NOT NULL AND wakeAt <= :now";
    await transaction.execute(`${makeReady} AND ${due} AND state = 'RETRYING'`, { series, now });
    await transaction.execute(
      `UPDATE slots SET state = 'FAILED', wakeAt = NULL, reason = :reason WHERE series = :series AND ${due}`,
      { series, now, reason: "It waited longer than its dependencyTimeout." },
    );
  }
}
