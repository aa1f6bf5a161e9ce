import type { FlowKey } from "../../model/execution.ts";
import { timeOfId } from "../../model/ids.ts";
import type { Reader } from "../dialect.ts";
import { type ExecutionRow, UNUSUAL_STATE } from "../schema.ts";
import { ALL_FLOWS, type TallyRow } from "../tallies.ts";

export type Tally = Pick<TallyRow, "start" | "state" | "count" | "milliseconds">;

/** The tallies of the minutes or hours that begin at `starts`: of one flow, or of all. */
export function readTallies(read: Reader, span: number, starts: number[], flow?: FlowKey): Promise<Tally[]> {
  const scopes = flow === undefined ? ALL_FLOWS : { first: flow, beyond: `${flow} ` };
  return read.queryEach(
    `SELECT start, state, count, milliseconds FROM tallies
     WHERE span = :span AND start = :start AND scope >= :first AND scope < :beyond`,
    starts.map((start) => ({ span, start, ...scopes })),
  );
}

/** When the oldest execution was made that waits for a worker or a gate. One that is put off till later does not wait. */
export async function oldestWaiting(read: Reader, flow?: FlowKey): Promise<number | undefined> {
  const rows = await read.queryEach<{ id: string }>(
    `SELECT id FROM executions WHERE (state, id) > (:state, '') AND (state, id) < (:state, '~') AND ${UNUSUAL_STATE}
     ${flow === undefined ? "" : "AND flow || '' = :flow"}
     AND (SELECT status FROM jobs WHERE jobs.id = executions.id) <> 'sleeping' ORDER BY state, id LIMIT 1`,
    ["CREATED", "QUEUED"].map((state) => ({ state, flow: flow ?? null })),
  );
  return rows.length > 0 ? Math.min(...rows.map(({ id }) => timeOfId(id))) : undefined;
}

export type LastExecution = Pick<ExecutionRow, "id" | "flow" | "state" | "createdAt">;

export function lastExecutions(read: Reader, flows: FlowKey[]): Promise<LastExecution[]> {
  return read.queryEach(
    `SELECT id, flow, state, createdAt FROM executions WHERE (flow, id) > (:flow, '') AND (flow, id) < (:flow, '~')
     ORDER BY flow DESC, id DESC LIMIT 1`,
    flows.map((flow) => ({ flow })),
  );
}
