import type { FlowKey, NewExecution } from "../../model/execution.ts";
import type { State } from "../../model/states.ts";
import { briefOf } from "../brief-particulars.ts";
import { executionLabels, labelRows } from "../labels.ts";
import { startPermitTimers } from "../permits.ts";
import { type ExecutionRow, executions, type JobRow, pins } from "../schema.ts";
import type { Work } from "../work.ts";

export interface Birth {
  flow: FlowKey;
  triggerId: string | null;
  eventId: string | null;
  execution: NewExecution;
}

/** Stores executions with their jobs, in order, and gives the state in which each begins: RUNNING if it was claimed. */
export async function createExecutions(births: Birth[], work: Work): Promise<State[]> {
  const gated: JobRow[] = [];
  const born = births.map((birth) => {
    const { id, gates, priority, startAt, takesGatesOf } = birth.execution;
    const job = work.jobs.add({
      id,
      kind: "execution",
      flow: birth.flow,
      lane: birth.flow,
      priority,
      gates: gates && JSON.stringify(gates),
    });
    if (takesGatesOf) handOverGates(work.jobs.get(takesGatesOf), job, work);
    if (startAt !== undefined && startAt > work.now) work.jobs.move(job, "sleeping", startAt);
    else if (gates) gated.push(job);
    return { birth, job };
  });
  await work.gates.enter(gated);

  const rows = born.map(({ birth: { flow, triggerId, eventId, execution }, job }): ExecutionRow => {
    const state = begin(job, execution, work);
    return {
      id: execution.id,
      flow,
      revision: execution.revision,
      triggerId,
      eventId,
      state,
      createdAt: execution.createdAt,
      startedAt: state === "RUNNING" ? work.now : null,
      endedAt: null,
      brief: briefOf(execution.particulars),
      particulars: execution.particulars ?? null,
      outputs: null,
      lastEntries: null,
    };
  });
  if (gated.length > 0)
    await startPermitTimers(
      gated.filter(({ status }) => status === "running"),
      work,
    );
  await work.transaction.insert(executions, rows);
  await work.transaction.insert(executionLabels, labelRows(rows));
  const pinned = births.flatMap(
    ({ execution }) => execution.pins?.map((pinnedId) => ({ pinnedId, jobId: execution.id })) ?? [],
  );
  await work.transaction.insert(pins, pinned, "keep");
  return rows.map(({ state }) => state);
}

function handOverGates(from: JobRow | undefined, to: JobRow, { jobs }: Work): void {
  if (!from) return;
  Object.assign(to, { gates: from.gates, held: from.held });
  Object.assign(from, { gates: null, held: 0 });
  jobs.touch(from);
}

function begin(job: JobRow, { claim }: NewExecution, work: Work): State {
  const refusal = work.stops.get(job.id);
  if (refusal) return refusal.state;
  if (job.status === "blocked") return "QUEUED";
  if (job.status !== "ready" || !claim || work.node === undefined) return "CREATED";
  work.jobs.claim(job, work.node);
  return "RUNNING";
}
