import type { FlowKey } from "../../model/execution.ts";
import { firstIdAt } from "../../model/ids.ts";
import type { Reader } from "../dialect.ts";
import type { NoticeRow } from "../rules/notices.ts";

export function oldestNotices(read: Reader, count: number): Promise<NoticeRow[]> {
  return read.query("SELECT * FROM notices ORDER BY id LIMIT :count", { count });
}

export interface OldQueue {
  flow: FlowKey;
  count: number;
  oldestId: string;
}

/** The flows with executions that were made before `time` and still wait for a gate or their first worker. */
export function queuesOlderThan(read: Reader, time: number): Promise<OldQueue[]> {
  return read.query(
    `SELECT flow, count(*) AS count, min(id) AS oldestId FROM jobs
     WHERE id < :before AND kind = 'execution' AND (status = 'blocked' OR (status = 'ready' AND epoch = 0))
     GROUP BY flow`,
    { before: firstIdAt(time) },
  );
}
