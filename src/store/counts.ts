import type { Outcome } from "../model/event.ts";
import type { FlowKey } from "../model/execution.ts";
import type { FinalState } from "../model/states.ts";
import type { Ended } from "./tallies.ts";

/** The upper bounds of the classes of duration. Longer executions fall in one more. */
export const DURATION_BOUNDS_MS = [10, 50, 250, 1000, 5000, 30_000, 120_000, 600_000, 3_600_000, 21_600_000];

export interface FlowCounts {
  events: Partial<Record<Outcome, number>>;
  executions: Partial<Record<FinalState, number>>;
  /** By class of duration. */
  durations: Record<number, number>;
  milliseconds: number;
}

/** What was stored, for metrics. Rules count each batch, and the store adds that up once the batch has committed. */
export type Counts = Map<FlowKey, FlowCounts>;

export function countsOf(counts: Counts, flow: FlowKey): FlowCounts {
  return counts.getOrInsertComputed(flow, () => ({ events: {}, executions: {}, durations: {}, milliseconds: 0 }));
}

function increase<Key extends PropertyKey>(numbers: Partial<Record<Key, number>>, key: Key, by = 1): void {
  numbers[key] = (numbers[key] ?? 0) + by;
}

export function countEvent(counts: Counts, flow: FlowKey, outcome: Outcome, count = 1): void {
  increase(countsOf(counts, flow).events, outcome, count);
}

export function countEnding(counts: Counts, { flow, state, milliseconds }: Ended): void {
  const ofFlow = countsOf(counts, flow);
  increase(ofFlow.executions, state);
  increase(ofFlow.durations, DURATION_BOUNDS_MS.findLastIndex((bound) => bound < milliseconds) + 1);
  ofFlow.milliseconds += milliseconds;
}

export function addCounts(sum: FlowCounts, more: FlowCounts): void {
  sum.milliseconds += more.milliseconds;
  for (const kind of ["events", "executions", "durations"] as const) {
    for (const [key, count] of Object.entries(more[kind])) increase<string>(sum[kind], key, count);
  }
}
