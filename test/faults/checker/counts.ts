import type { Records } from "./records.ts";

export interface SourceCounts {
  source: string;
  sent: number;
  leftOut: number;
  executions: number;
  /** Deliveries that the service knew for repeats. */
  duplicates: number;
  /** Answers of 503. */
  refusals: number;
  tasksRunAgain: number;
}

export interface Counts {
  sources: SourceCounts[];
  faults: { kind: string; times: number; seconds: number }[];
}

const count = (rows: string): string => `(SELECT count(*) FROM ${rows} AND source = s.source)`;

const BY_SOURCE = `
  WITH repeats AS MATERIALIZED (
    SELECT source, count(*) - 1 AS times FROM calls GROUP BY execution, task HAVING count(*) > 1
  )
  SELECT source, sum(certain) AS sent, sum(certain AND outcome <> 'STARTED') AS leftOut,
    ${count("executions WHERE state = 'SUCCESS'")} AS executions,
    ${count("events WHERE outcome = 'DUPLICATE'")} AS duplicates,
    ${count("answers WHERE status = 503")} AS refusals,
    (SELECT coalesce(sum(times), 0) FROM repeats WHERE source = s.source) AS tasksRunAgain
  FROM sent s GROUP BY source`;

const BY_FAULT = `
  SELECT kind, count(*) AS times, round(sum(until - at) / 1000) AS seconds FROM faults GROUP BY kind`;

/** Shows how much there was to check, and that the faults hit work in flight. */
export function countsOf(records: Records): Counts {
  return { sources: records.query(BY_SOURCE), faults: records.query(BY_FAULT) };
}
