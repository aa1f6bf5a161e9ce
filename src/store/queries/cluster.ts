import type { Reader } from "../dialect.ts";
import { SOURCE_LANE } from "../lanes.ts";

/** What a node cannot know from its own commits when others share the store. */
export interface Outlook {
  /** Counted up to `atMost`. */
  readyJobs: number;
  nextDueAt: number | null;
  /** This node's running jobs that were called. */
  calledJobs: number;
  /** Triggers that some node polls or listens for, or is about to. */
  sources: number;
}

// Each part reads a partial index. The ORDER BYs keep the planner on those.
const OUTLOOK = `SELECT
  (SELECT count(*) FROM (SELECT 1 FROM jobs WHERE status = 'ready' ORDER BY lane LIMIT :atMost) AS ready) AS readyJobs,
  (SELECT dueAt FROM jobs WHERE status = 'sleeping' AND dueAt IS NOT NULL ORDER BY dueAt LIMIT 1) AS nextDueAt,
  (SELECT count(*) FROM jobs WHERE inbox IS NOT NULL AND owner = :node) AS calledJobs,
  (SELECT count(*) FROM jobs WHERE lane = '${SOURCE_LANE}' AND status <> 'sleeping') AS sources`;

export async function readOutlook(read: Reader, node: string, atMost: number): Promise<Outlook> {
  const [outlook] = await read.query<Outlook>(OUTLOOK, { node, atMost });
  return outlook as Outlook;
}
