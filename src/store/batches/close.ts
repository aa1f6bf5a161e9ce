import type { Outcome } from "../../model/event.ts";
import type { FlowKey, NewExecution } from "../../model/execution.ts";
import { createExecutions } from "../rules/new-executions.ts";
import { type Notify, notify } from "../rules/notices.ts";
import { type EventRow, events } from "../schema.ts";
import type { Work } from "../work.ts";
import { MEMBER_ROWS, type Stretch } from "./queries.ts";

/** Takes a batch off the front of its queue. Needs the fence of the queue's job. */
export interface CloseBatch {
  kind: "closeBatch";
  flow: FlowKey;
  stretch: Stretch;
  /** How many stored events it was planned for. If one has left since, nothing happens and the job plans it again. */
  storedEvents: number;
  /** The batch as an event. Absent when all of its members have left. */
  event?: Pick<EventRow, "id" | "revision" | "triggerId" | "outcome" | "reason" | "origin" | "data">;
  /** Either what it runs, or what its members are told. */
  execution?: NewExecution;
  refusal?: { outcome: Outcome; reason: string };
  alert?: Notify;
}

const WHOLLY_TAKEN = "queue = :queue AND place >= :first AND place <= :last";

const stillBatched = (which: string): string =>
  `id IN (SELECT eventId FROM batch_places WHERE ${WHOLLY_TAKEN} AND ${which}) AND outcome = 'BATCHED'`;

export async function closeBatch(changes: CloseBatch[], work: Work): Promise<undefined> {
  const counts = await work.transaction.queryEach<{ count: number }>(
    `SELECT count(*) AS count ${MEMBER_ROWS}`,
    changes.map(({ stretch }) => stretch),
  );
  // A queue's later batches wait for one that has to be planned again, so that they keep their order.
  const outdated = new Set<string>();
  const closing = changes.filter(({ stretch, storedEvents }, index) => {
    if (counts[index]?.count !== storedEvents) outdated.add(stretch.queue);
    return !outdated.has(stretch.queue);
  });
  for (const change of closing) await takeOffQueue(change, work);

  const rows = closing.flatMap(({ flow, event, execution }): EventRow[] =>
    event ? [{ ...event, flow, receivedAt: work.now, executionId: execution?.id ?? null, subject: null }] : [],
  );
  const births = closing.flatMap(({ flow, event, execution }) =>
    event && execution ? [{ flow, triggerId: event.triggerId, eventId: event.id, execution }] : [],
  );
  await work.transaction.insert(events, rows);
  await createExecutions(births, work);
  await notify(
    closing.flatMap(({ alert }) => alert ?? []),
    work,
  );
}

async function takeOffQueue({ stretch, execution, refusal }: CloseBatch, { transaction }: Work): Promise<void> {
  await transaction.execute(`DELETE FROM events WHERE ${stillBatched("sizes IS NOT NULL")}`, stretch);
  const alone = stillBatched("sizes IS NULL");
  if (execution) {
    const sql = `UPDATE events SET executionId = :executionId, reason = NULL WHERE ${alone}`;
    await transaction.execute(sql, { ...stretch, executionId: execution.id });
  } else if (refusal) {
    const sql = `UPDATE events SET outcome = :outcome, reason = :reason WHERE ${alone}`;
    await transaction.execute(sql, { ...stretch, ...refusal });
  }
  await transaction.execute(`DELETE FROM batch_places WHERE ${WHOLLY_TAKEN}`, stretch);
  await transaction.execute("UPDATE batch_queues SET waiting = nextPlace - :last - 1 WHERE id = :queue", stretch);
  await transaction.execute("DELETE FROM batch_queues WHERE id = :queue AND waiting = 0", stretch);
}
