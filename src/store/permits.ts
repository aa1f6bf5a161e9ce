// A rate limit is a gate whose place, the permit, is given back by a timer rather than by the execution's end.
// The timer is a sleeping job that holds the gate. It starts with the execution, not when the gate is passed, so
// executions that wait for a worker cannot save up permits and then start in a burst.
import type { FlowKey } from "../model/execution.ts";
import { requestsOf } from "./gate-table.ts";
import { needsWorker } from "./lanes.ts";
import type { JobRow } from "./schema.ts";
import type { Work } from "./work.ts";

export const PERMIT_JOB = "permit";

/** Moves the permits of jobs that were just claimed to timers. Gives the time of the first, or Infinity. */
export async function startPermitTimers(claimed: JobRow[], work: Work): Promise<number> {
  const starting = claimed.flatMap((job) => {
    const requests = job.held > 0 && needsWorker(job.lane) ? requestsOf(job) : [];
    const permit = requests.length === job.held ? requests.pop() : undefined;
    return permit?.period === undefined ? [] : [{ job, permit, period: permit.period, others: requests }];
  });
  if (starting.length === 0) return Infinity;
  await work.gates.limits.load(starting.map(({ job }) => job.flow));

  let firstDueAt = Infinity;
  for (const { job, permit, period, others } of starting) {
    job.gates = JSON.stringify(others);
    job.held--;
    const timer = work.jobs.add({
      id: `${PERMIT_JOB} ${job.flow} ${job.id} ${work.now}`,
      kind: PERMIT_JOB,
      flow: job.flow,
      gates: JSON.stringify([permit]),
      payload: String(work.now),
    });
    timer.held = 1;
    const dueAt = work.now + (work.gates.limits.get(job.flow)?.ratePeriod ?? period);
    work.jobs.move(timer, "sleeping", dueAt);
    firstDueAt = Math.min(firstDueAt, dueAt);
  }
  return firstDueAt;
}

/** Applies a flow's new period to the timers that are running. */
export async function resetPermitTimers(flow: FlowKey, period: number, work: Work): Promise<void> {
  for (const timer of await work.jobs.loadByPrefix(`${PERMIT_JOB} ${flow}`)) {
    if (timer.status === "sleeping") work.jobs.move(timer, "sleeping", Number(timer.payload) + period);
  }
}
