import type { FlowKey } from "../model/execution.ts";
import { timeOfId } from "../model/ids.ts";
import type { FinalState } from "../model/states.ts";
import type { Transaction } from "./dialect.ts";
import type { Table } from "./table.ts";

export const MINUTE = 60_000;
export const HOUR = 60 * MINUTE;
/** How long the tallies by the minute are kept. Those by the hour last as long as executions. */
export const MINUTES_KEPT = 24 * HOUR;

/** How many executions ended in one state within one minute or hour. */
export interface TallyRow {
  span: number;
  start: number;
  /** A flow, or `!` and a node for all flows: nodes that shared a row would wait for each other's commits. */
  scope: string;
  state: FinalState;
  count: number;
  /** The sum of their times from being created to ending. */
  milliseconds: number;
}

export const tallies: Table<TallyRow, "span" | "start" | "scope" | "state"> = {
  name: "tallies",
  // Time comes first, so that one commit's rows lie together.
  key: ["span", "start", "scope", "state"],
  narrow: true,
  columns: {
    span: "integer",
    start: "integer",
    scope: "text",
    state: "text",
    count: "integer",
    milliseconds: "integer",
  },
};

export const ALL_FLOWS = { first: "!", beyond: '"' };

export interface Ended {
  flow: FlowKey;
  state: FinalState;
  endedAt: number;
  milliseconds: number;
}

export function endedOf({ id, flow, state, endedAt }: Omit<Ended, "milliseconds"> & { id: string }): Ended {
  return { flow, state, endedAt, milliseconds: Math.max(0, endedAt - timeOfId(id)) };
}

/** Counts executions in, or with a `sign` of -1 out again. A batch writes a few rows however many it ends. */
export async function tally(
  transaction: Transaction,
  node: string | undefined,
  endings: Ended[],
  sign = 1,
): Promise<void> {
  const byMinute = new Map<string, TallyRow>();
  for (const { flow, state, endedAt, milliseconds } of endings) {
    addTo(byMinute, {
      span: MINUTE,
      start: endedAt,
      scope: flow,
      state,
      count: sign,
      milliseconds: sign * milliseconds,
    });
  }
  const wider = new Map<string, TallyRow>();
  const scope = ALL_FLOWS.first + (node ?? "");
  for (const row of byMinute.values()) {
    addTo(wider, { ...row, span: HOUR });
    addTo(wider, { ...row, scope });
    addTo(wider, { ...row, scope, span: HOUR });
  }
  await transaction.insert(tallies, [...byMinute.values(), ...wider.values()], { add: ["count", "milliseconds"] });
}

function addTo(rows: Map<string, TallyRow>, row: TallyRow): void {
  row.start -= row.start % row.span;
  const key = `${row.span} ${row.start / MINUTE} ${row.state} ${row.scope}`;
  const sum = rows.get(key);
  if (!sum) {
    rows.set(key, row);
    return;
  }
  sum.count += row.count;
  sum.milliseconds += row.milliseconds;
}
