import { type EventRow, events, executions } from "../schema.ts";
import type { Work } from "../work.ts";

const REASON = "A newer version arrived before this one's execution had started.";

/** Cancels what these events have yet to start, and gives the ids of those for which it was not too late. */
export async function supersede(eventIds: string[], work: Work): Promise<Set<string>> {
  const { transaction, jobs } = work;
  const older = await transaction.find(
    events,
    eventIds.map((id) => ({ id })),
  );
  await jobs.load(older.flatMap(({ executionId }) => executionId ?? []));
  const unstarted = ({ executionId }: EventRow) => {
    const job = jobs.get(executionId ?? "");
    return job?.epoch === 0 ? [job] : [];
  };
  const replaced = older.filter((event) => event.outcome === "HELD" || unstarted(event).length > 0);
  const cancelled = replaced.flatMap(unstarted);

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
  return new Set(replaced.map(({ id }) => id));
}
