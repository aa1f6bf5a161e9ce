// Whether a source has room for more events.
import type { FlowKey } from "../../model/execution.ts";
import { gateRange } from "../../model/gates.ts";
import type { Reader } from "../dialect.ts";

export async function isGateHeld(read: Reader, id: string): Promise<boolean> {
  const rows = await read.query("SELECT 1 FROM gates WHERE id = :id AND used > 0", { id });
  return rows.length > 0;
}

/** How many of a flow's executions wait for a worker or a gate, counted up to `atMost`. */
export async function countBacklog(read: Reader, flow: FlowKey, atMost: number): Promise<number> {
  const [row] = await read.query<{ count: number }>(
    `SELECT count(*) AS count FROM (
       SELECT 1 FROM jobs WHERE status = 'ready' AND lane = :flow
       UNION ALL
       SELECT 1 FROM jobs WHERE status = 'blocked' AND blockedOn >= :first AND blockedOn < :beyond
       LIMIT :atMost
     ) AS waiting`,
    { flow, ...gateRange(flow), atMost },
  );
  return row?.count ?? 0;
}
