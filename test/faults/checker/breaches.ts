/** By promise, each way to break it, as a query for the rows that prove it. In a sound run every query is empty. */
export const BREACHES = {
  "Acknowledged means stored": {
    "a webhook was acknowledged, but nothing is stored for it": `
      SELECT a.source, a.event FROM answers a LEFT JOIN executions x ON x.id = a.execution
      WHERE a.status = 200 GROUP BY a.source, a.event HAVING count(x.id) = 0`,

    "an event never ran": `
      SELECT source, event FROM sent LEFT JOIN runs r USING (source, event)
      WHERE certain AND outcome = 'STARTED' AND r.execution IS NULL`,

    "an execution ran, but is not stored": `
      SELECT r.* FROM runs r LEFT JOIN executions x ON x.id = r.execution WHERE x.id IS NULL`,

    "a webhook was refused other than by 503 with Retry-After": `
      SELECT * FROM answers WHERE status NOT IN (200, 204) AND NOT (status = 503 AND retryAfter IS NOT NULL)`,
  },

  "One event, one execution": {
    "an event has several executions": `
      SELECT source, event, group_concat(execution) AS executions FROM runs
      GROUP BY source, event HAVING count(*) > 1`,

    "an execution ran for several events": `
      SELECT execution, group_concat(event) AS events FROM runs GROUP BY execution HAVING count(*) > 1`,

    "a webhook was answered with another execution than the one that ran": `
      SELECT a.*, r.execution AS ran FROM answers a JOIN runs r USING (source, event)
      WHERE a.status = 200 AND a.execution IS NOT r.execution`,

    "something ran that was not sent, or was to be left out": `
      SELECT r.* FROM runs r LEFT JOIN sent s USING (source, event) WHERE s.outcome IS NOT 'STARTED'`,
  },

  "Executions resume": {
    "an execution did not succeed": `
      SELECT * FROM executions WHERE state <> 'SUCCESS'`,

    "an execution succeeded without its last task": `
      SELECT * FROM executions x WHERE state = 'SUCCESS'
      AND NOT EXISTS (SELECT 1 FROM calls WHERE execution = x.id AND task = 'last')`,

    "a task ran again under another taskrun.id": `
      SELECT execution, task FROM calls GROUP BY execution, task HAVING count(DISTINCT taskRun) > 1`,

    "two tasks share a taskrun.id": `
      SELECT taskRun FROM calls GROUP BY taskRun HAVING count(DISTINCT execution || task) > 1`,

    "an execution went on from two different results of one task": `
      SELECT execution, group_concat(node || ':' || receipt) AS receipts FROM calls WHERE task = 'last'
      GROUP BY execution HAVING count(DISTINCT receipt) > 1`,

    "an execution went on from a result that was not its own": `
      SELECT last.* FROM calls last LEFT JOIN calls first ON first.number = last.receipt AND first.task = 'first'
      WHERE last.task = 'last' AND first.execution IS NOT last.execution
      AND (last.receipt IS NOT NULL OR last.execution IN (SELECT execution FROM calls WHERE task = 'first'))`,

    "a task ran on another revision than its execution began with": `
      SELECT c.*, x.revision AS began FROM calls c JOIN executions x ON x.id = c.execution
      LEFT JOIN revisions r ON r.source = x.source AND r.revision = x.revision
      WHERE c.revision IS NOT x.revision OR c.edition IS NOT r.edition`,
  },

  "Nothing is silent": {
    "an execution has no event that says it started": `
      SELECT x.* FROM executions x LEFT JOIN events e ON e.id = x.eventId AND e.outcome = 'STARTED'
      WHERE e.execution IS NOT x.id`,

    "an event says it started, but has no execution": `
      SELECT e.* FROM events e LEFT JOIN executions x ON x.id = e.execution
      WHERE e.outcome = 'STARTED' AND x.eventId IS NOT e.id`,

    "an event was left out with no record of that": `
      SELECT source, event, outcome FROM sent WHERE certain AND outcome <> 'STARTED'
      EXCEPT SELECT source, event, outcome FROM events WHERE event IS NOT NULL`,

    "an event started nothing and gives no reason": `
      SELECT * FROM events WHERE outcome <> 'STARTED' AND coalesce(reason, '') = ''`,

    "a trigger's health does not tell the truth": `
      SELECT * FROM healths WHERE health IS NOT expected
      OR (health = 'FAILING' AND lastError IS NULL) OR (health = 'OK' AND lastSuccess IS NULL)`,
  },

  "Event data stays data": {
    "an event's text was changed on its way": `
      SELECT c.*, s.text AS sent FROM calls c JOIN sent s USING (source, event) WHERE c.text IS NOT s.text`,
  },

  "The service recovers by itself": {
    "a node crashed, or the work stood still": `
      SELECT * FROM mishaps`,
  },
} satisfies Record<string, Record<string, string>>;
