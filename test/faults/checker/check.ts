import { BREACHES } from "./breaches.ts";
import type { Records } from "./records.ts";

const EXAMPLES = 3;

const PREPARE = `
  CREATE TABLE runs AS SELECT DISTINCT source, event, execution FROM calls;
  CREATE INDEX runs_by_event ON runs (source, event);
  CREATE INDEX sent_by_event ON sent (source, event);
  CREATE INDEX calls_by_execution ON calls (execution, task);
  CREATE INDEX executions_by_id ON executions (id);
  CREATE INDEX events_by_id ON events (id)`;

export interface Finding {
  promise: string;
  breach: string;
  count: number;
  examples: object[];
}

/** Holds the complete records of a run against the promises. */
export function check(records: Records): Finding[] {
  records.database.exec(PREPARE);
  const findings: Finding[] = [];
  for (const [promise, breaches] of Object.entries(BREACHES)) {
    for (const [breach, sql] of Object.entries(breaches)) {
      const rows = records.query<object>(sql);
      if (rows.length > 0) findings.push({ promise, breach, count: rows.length, examples: rows.slice(0, EXAMPLES) });
    }
  }
  return findings;
}
