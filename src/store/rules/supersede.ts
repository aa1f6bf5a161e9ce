import { leaveClosedBatch } from "../batches/leave.ts";
import { unstartedEvents } from "../queries/events.ts";
import { events, executions, type JobRow } from "../schema.ts";
import type { Work } from "../work.ts";

const REASON = "A newer version arrived before this one's execution had started.";

/** An event that can still be superseded, with its execution's job unless it has none yet. */
export interface Replaceable {
  id: string;
  job: JobRow | undefined;
  isBatched: boolean;
}

/** Those of the events for which it is not too late. None of them can start before the transaction ends. */
export async function holdReplaceable(
  eventIds: string[],
  { transaction, jobs }: Work,
): Promise<Map<string, Replaceable>> {
  const older = await unstartedEvents(transaction, eventIds);
  await jobs.load(older.flatMap(({ executionId }) => executionId ?? []));
  const replaceable = older
    .map(({ id, executionId, outcome }) => ({
      id,
      executionId,
      isBatched: outcome === "BATCHED",
      job: jobs.get(executionId ?? ""),
    }))
    .filter(({ executionId, job }) => executionId === null || job?.epoch === 0);
  return new Map(replaceable.map((event) => [event.id, event]));
}

export async function supersede(replaced: Replaceable[], work: Work): Promise<void> {
  const { transaction } = work;
  const cancelled: JobRow[] = [];
  for (const { id, job, isBatched } of replaced) {
    // A batch goes on without the event, unless that was its last.
    if (job && (!isBatched || (await leaveClosedBatch(id, job.id, work)) === 0)) cancelled.push(job);
  }
  await work.gates.stopWaiting(cancelled);
  for (const job of cancelled) work.stop(job, { state: "CANCELLED", reason: REASON });
  await transaction.update(
    executions,
    ["state"],
    cancelled.map(({ id }) => ({ id, state: "CANCELLED" as const })),
  );
  await transaction.update(
    events,
    ["outcome", "reason"],
    replaced.map(({ id }) => ({ id, outcome: "SUPERSEDED" as const, reason: REASON })),
  );
}
