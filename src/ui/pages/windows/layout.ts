// Where windows go in the grid. A window's index counts from the first that is shown.
import type { TimeWindow, WindowSummary } from "../../api/types.ts";
import { DAY } from "../../text/format.ts";

export interface Run {
  state: TimeWindow["state"];
  first: number;
  count: number;
}

const MOST_COLUMNS = 72;

export function indexRuns({ runs }: Pick<WindowSummary, "runs">): { runs: Run[]; total: number } {
  let total = 0;
  const indexed = runs.map(({ state, count }) => {
    total += count;
    return { state, count, first: total - count };
  });
  return { runs: indexed, total };
}

/** The runs among `count` windows from index `first`, cut to fit. */
export function runsWithin(runs: Run[], first: number, count: number): Run[] {
  const end = first + count;
  const within: Run[] = [];
  for (let position = positionOf(runs, first); position < runs.length; position++) {
    const run = runs[position] as Run;
    if (run.first >= end) break;
    const from = Math.max(run.first, first);
    within.push({ state: run.state, first: from, count: Math.min(run.first + run.count, end) - from });
  }
  return within;
}

function positionOf(runs: Run[], index: number): number {
  let [low, high] = [0, runs.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((runs[middle] as Run).first <= index) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** As many as fit, such that each row is a round stretch of time: a part of a day, some weeks or a year. */
export function columnsFor(stepMs: number, room: number): number {
  const perDay = Math.round(DAY / stepMs);
  const cycle = perDay > 1 ? perDay : stepMs > 20 * DAY ? 12 : 28;
  let columns = Math.max(1, Math.min(room, cycle, MOST_COLUMNS));
  while (cycle % columns !== 0) columns--;
  return columns;
}
