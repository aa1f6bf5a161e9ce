// Advisory locks. Each lasts as long as its transaction, so they work through a pooler and end with a dead node.
import { crc32 } from "node:zlib";
import type { Statement } from "./statements.ts";
import { numberArray } from "./values.ts";

/** "trip" in ASCII: the first half of each key, which keeps ours apart from other programs'. */
const LOCK_SPACE = 0x74726970;

/** Flows share this many locks, so that a commit to thousands of flows cannot fill the server's lock table. */
const FLOW_LOCKS = 512;

export const MIGRATION_LOCK = `${LOCK_SPACE}, -1`;

export function lockFlows(flows: string[]): Statement {
  // Every node takes them in the same order, so none waits for another that waits for it.
  const keys = [...new Set(flows.map((flow) => crc32(flow) % FLOW_LOCKS))].sort((first, second) => first - second);
  return {
    text: `SELECT pg_advisory_xact_lock(${LOCK_SPACE}, key::int) FROM unnest($1::float8[]) AS key`,
    values: [numberArray(keys)],
  };
}
