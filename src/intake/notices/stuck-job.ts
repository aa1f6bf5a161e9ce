import { Duration } from "luxon";
import type { RunningJob } from "../../jobs/running-job.ts";
import type { FlowKey } from "../../model/execution.ts";
import { queuesOlderThan } from "../../store/queries/notices.ts";
import { alertNotice } from "../../store/rules/notices.ts";
import type { IntakeParts } from "../parts.ts";

const LONGEST_REST_MS = 60_000;
const SHORTEST_REST_MS = 1000;

/** The job that looks for stuck queues on behalf of one trigger. An incident lasts while any execution is overdue. */
export async function runStuckJob(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  const [triggerId = "", ...alreadyStuck]: FlowKey[] = job.claimed.payload?.split(" ") ?? [];
  const listener = parts.listeners.find(job.flow, triggerId);
  const stuckAfter = listener?.interest.stuckAfter;
  if (!listener || stuckAfter === undefined) return job.end();

  const now = parts.host.clock.now();
  const stuck = await queuesOlderThan(parts.store.read, now - stuckAfter);
  const waited = Duration.fromMillis(stuckAfter).rescale().toHuman();
  const alongside = stuck
    .filter(({ flow }) => !alreadyStuck.includes(flow))
    .map(({ flow, count, oldestId }) => {
      const message = `${count} of the executions of ${flow} have waited to start for more than ${waited}.`;
      return { ...alertNotice("QUEUE_STUCK", flow, { message, executionId: oldestId }), addressee: listener.name };
    });
  const rest = Math.max(SHORTEST_REST_MS, Math.min(LONGEST_REST_MS, Math.round(stuckAfter / 4)));
  return job.sleep(now + rest, { payload: [triggerId, ...stuck.map(({ flow }) => flow)].join(" "), alongside });
}
