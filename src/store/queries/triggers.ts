import type { Mark } from "../../model/event.ts";
import type { FlowKey } from "../../model/execution.ts";
import { gateRange } from "../../model/gates.ts";
import type { Reader } from "../dialect.ts";
import { blankTrigger, type TriggerRef } from "../rules/triggers.ts";
import type { TriggerRow } from "../schema.ts";

export async function findTrigger(read: Reader, { flow, triggerId }: TriggerRef): Promise<TriggerRow> {
  const sql = "SELECT * FROM triggers WHERE flow = :flow AND triggerId = :triggerId";
  const [row] = await read.query<TriggerRow>(sql, { flow, triggerId });
  return row ?? blankTrigger({ flow, triggerId });
}

export function allTriggerRows(read: Reader): Promise<TriggerRow[]> {
  return read.query("SELECT * FROM triggers");
}

export function findMarks(read: Reader, scope: string, keys: string[]): Promise<Mark[]> {
  return read.queryEach(
    "SELECT key, value FROM marks WHERE scope = :scope AND key = :key",
    keys.map((key) => ({ scope, key })),
  );
}

export function marksInRange(
  read: Reader,
  scope: string,
  { after, through, skip = 0, limit }: { after: string; through?: string; skip?: number; limit: number },
): Promise<Mark[]> {
  const upperBound = through === undefined ? "" : "AND key <= :through";
  return read.query(
    `SELECT key, value FROM marks WHERE scope = :scope AND key > :after ${upperBound}
     ORDER BY key LIMIT :limit OFFSET :skip`,
    { scope, after, through: through ?? null, skip, limit },
  );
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

export async function knownIdentities(read: Reader, keys: string[]): Promise<Set<string>> {
  const rows = await read.queryEach<{ key: string }>(
    "SELECT key FROM identities WHERE key = :key",
    keys.map((key) => ({ key })),
  );
  return new Set(rows.map(({ key }) => key));
}
