import { dueThrough, slotsCoveredBy, snapped, type WindowTimetable } from "../../calendar/timetable.ts";
import { merged, type TimeRange, within } from "../../model/time-range.ts";
import { slotStates, successesNear } from "../../store/queries/slots.ts";
import type { IntakeParts } from "../parts.ts";
import { cursorOf } from "./orders.ts";
import type { Series } from "./series.ts";

export const WINDOW_STATES = [
  "UPCOMING",
  "PENDING",
  "WAITING",
  "RUNNING",
  "RETRYING",
  "SUCCESS",
  "FAILED",
  "CANCELLED",
] as const;

export type WindowState = (typeof WINDOW_STATES)[number];

/** Neighbouring windows in one state, by their numbers in the series. */
export interface Run {
  first: number;
  last: number;
  state: WindowState;
}

/** The state of every window that starts in the range. The work grows with the number of runs, not of windows. */
export async function windowRuns(
  parts: IntakeParts,
  series: Series<WindowTimetable>,
  wanted: TimeRange,
): Promise<Run[]> {
  const { timetable } = series;
  const { read } = parts.store;
  const range = snapped(timetable, wanted);
  if (!range) return [];

  // In the order in which a window passes through them, so one that moves on meanwhile is seen at least once.
  const { live, backfills } = await cursorOf(parts, series);
  const rows = await slotStates(read, series.id, range);
  const successes = await successesNear(read, series.id, range);

  const { steps } = timetable.slots;
  const runsOf = (ranges: TimeRange[], state: WindowState): Run[] =>
    ranges.map(({ from, to }) => ({ first: steps.indexAt(from - 1) + 1, last: steps.indexAt(to), state }));
  const pending = within(merged([live, ...backfills].flatMap((lane) => lane.pending)), range);
  const due = { from: range.from, to: dueThrough(timetable, parts.host.clock.now()) };

  const layers = [
    runsOf(
      successes.map((each) => slotsCoveredBy(timetable, each)),
      "SUCCESS",
    ),
    rows.map(({ slot, state }): Run => {
      const index = steps.indexAt(slot);
      return { first: index, last: index, state: state === "READY" ? "PENDING" : state };
    }),
    runsOf(within(pending, due), "PENDING"),
    runsOf(pending, "UPCOMING"),
  ];
  return flatten(layers, { first: steps.indexAt(range.from), last: steps.indexAt(range.to), state: "CANCELLED" });
}

/** Lays runs over a background. Each layer is in order, and an earlier layer hides a later one. */
function flatten(layers: Run[][], background: Run): Run[] {
  const stacks = layers.map((layer) => layer.toReversed());
  const runs: Run[] = [];
  for (let first = background.first; first <= background.last;) {
    let { last, state } = background;
    for (const stack of stacks) {
      while ((stack.at(-1)?.last ?? Infinity) < first) stack.pop();
      const run = stack.at(-1);
      if (!run) continue;
      last = Math.min(last, run.first > first ? run.first - 1 : run.last);
      if (run.first > first) continue;
      state = run.state;
      break;
    }
    const previous = runs.at(-1);
    if (previous?.state === state) previous.last = last;
    else runs.push({ first, last, state });
    first = last + 1;
  }
  return runs;
}
