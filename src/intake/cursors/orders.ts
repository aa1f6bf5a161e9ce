import { coverOf, type Timetable } from "../../calendar/timetable.ts";
import { upstreamsOf } from "../../flow/dependencies.ts";
import type { TimeRange } from "../../model/time-range.ts";
import { findCursor, liveExecutionsAbout, slotExecutions } from "../../store/queries/slots.ts";
import type { AmendCursor, Amendment, SlotSpan } from "../../store/rules/amend-cursor.ts";
import type { Cursor } from "../../store/slots/cursor.ts";
import type { IntakeParts } from "../parts.ts";
import { initialCursor, type Series } from "./series.ts";
import { windowSubject } from "./slot-events.ts";

export async function cursorOf({ store, host }: IntakeParts, series: Series): Promise<Cursor> {
  return (await findCursor(store.read, series.id)) ?? initialCursor(series, host.clock.now());
}

export function amend({ host }: IntakeParts, series: Series, amendment: Amendment): AmendCursor {
  return {
    kind: "amendCursor",
    flow: series.flow.key,
    otherFlows: upstreamsOf(series.flow, series.trigger).map(({ flow }) => flow),
    series: series.id,
    initial: initialCursor(series, host.clock.now()),
    amendment,
  };
}

/** `range` goes from one slot to another. */
export function spanOf(timetable: Timetable, range: TimeRange): SlotSpan {
  return { range, cover: { from: coverOf(timetable, range.from).from, to: coverOf(timetable, range.to).to } };
}

/** Runs these windows again in the trigger's own lane, and so within its `maxConcurrency`. */
export async function rerunSlots(parts: IntakeParts, series: Series, range: TimeRange): Promise<void> {
  await parts.store.commit(amend(parts, series, { action: "rerun", ...spanOf(series.timetable, range) }));
}

/** Drops those of these windows that have yet to run, and kills those that are running. */
export async function cancelSlots(parts: IntakeParts, series: Series, range: TimeRange): Promise<void> {
  const { store } = parts;
  await store.commit(amend(parts, series, { action: "cancel", range: spanOf(series.timetable, range).cover }));
  // By their events, since a window does not name a replay of it, or an execution that the flow's `retry` has made.
  const [first, last] = [windowSubject(series, range.from), windowSubject(series, range.to)];
  const running = await liveExecutionsAbout(store.read, series.flow.key, first, last);
  // A batch's event has no subject, but its windows name its execution.
  const batched = series.trigger.batch ? await slotExecutions(store.read, series.id, range) : [];
  const order = { kind: "stop", flow: series.flow.key, state: "KILLED", reason: "Its window was cancelled." } as const;
  await store.commitAll([...running, ...batched].map((id) => ({ ...order, id })));
}
