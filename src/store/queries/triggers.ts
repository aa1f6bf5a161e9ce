import type { Mark } from "../../model/event.ts";
import type { FlowKey } from "../../model/execution.ts";
import type { Reader } from "../dialect.ts";
import { blankTrigger, type TriggerRef } from "../rules/triggers.ts";
import type { TriggerRow } from "../schema.ts";

const ONE_TRIGGER = "SELECT * FROM triggers WHERE flow = :flow AND triggerId = :triggerId";

export async function findTrigger(read: Reader, { flow, triggerId }: TriggerRef): Promise<TriggerRow> {
  const [row] = await read.query<TriggerRow>(ONE_TRIGGER, { flow, triggerId });
  return row ?? blankTrigger({ flow, triggerId });
}

/** Leaves out any of which nothing is stored yet. */
export function findTriggers(read: Reader, triggers: TriggerRef[]): Promise<TriggerRow[]> {
  return read.queryEach(
    ONE_TRIGGER,
    triggers.map(({ flow, triggerId }) => ({ flow, triggerId })),
  );
}

/** Those that are paused, failing or behind, which are few however many there are. */
export function troubledTriggers(read: Reader): Promise<TriggerRow[]> {
  return read.query("SELECT * FROM triggers WHERE pausedBecause IS NOT NULL OR failingSince IS NOT NULL OR lag > 0");
}

/** Those that fire or poll next: of all flows, or of one. */
export function soonestTriggers(read: Reader, count: number, flow?: FlowKey): Promise<TriggerRef[]> {
  return read.query(
    `SELECT flow, triggerId FROM triggers WHERE next IS NOT NULL ${flow === undefined ? "" : "AND flow = :flow"}
     ORDER BY next, flow, triggerId LIMIT :count`,
    { count, flow: flow ?? null },
  );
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

export async function knownIdentities(read: Reader, keys: string[]): Promise<Set<string>> {
  const rows = await read.queryEach<{ key: string }>(
    "SELECT key FROM identities WHERE key = :key",
    keys.map((key) => ({ key })),
  );
  return new Set(rows.map(({ key }) => key));
}
