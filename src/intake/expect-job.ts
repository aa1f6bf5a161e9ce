import { Duration } from "luxon";
import type { Expectation } from "../flow/compiled.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import { findTrigger } from "../store/queries/triggers.ts";
import type { ReportMissing } from "../store/rules/missing.ts";
import type { TriggerRow } from "../store/schema.ts";
import { triggerOf } from "./bound-trigger.ts";
import type { IntakeParts } from "./parts.ts";

/** The time of a trigger's last event is kept only to the second. */
const SLACK_MS = 1000;

interface Verdict {
  overdue?: string;
  /** Deadlines up to here need no further look. */
  settledUntil: number;
  lookAt: number | null;
}

/** The job that notices when a trigger's `expect` is not met. While the trigger is paused it does not exist. */
export async function runExpectJob(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  const now = parts.host.clock.now();
  const [triggerId = "", settledUntil = now] = job.claimed.payload?.split(" ") ?? [];
  const flow = parts.flows.current(job.flow);
  const trigger = triggerOf(flow, triggerId);
  const row = await findTrigger(parts.store.read, { flow: job.flow, triggerId });
  const report = (message: string | null): ReportMissing[] => [
    { kind: "reportMissing", flow: job.flow, triggerId, lastEventAt: row.lastEventAt, message },
  ];
  if (!trigger?.expect || trigger.disabled || flow?.disabled || row.pausedBecause !== null) {
    return job.end(row.missing === null ? [] : report(null));
  }

  const verdict = judge(trigger.expect, row, Number(settledUntil), now);
  const { overdue } = verdict;
  if (overdue) parts.host.logger.warn({ flow: job.flow, trigger: triggerId }, overdue);
  const payload = `${triggerId} ${verdict.settledUntil}`;
  return job.sleep(verdict.lookAt, { payload, alongside: overdue ? report(overdue) : [] });
}

function judge(expectation: Expectation, row: TriggerRow, settledUntil: number, now: number): Verdict {
  const { lastEventAt, missing } = row;
  const last =
    lastEventAt === null ? "None has ever come." : `The last came at ${new Date(lastEventAt).toISOString()}.`;

  if ("every" in expectation) {
    const { every } = expectation;
    const deadline = Math.max(settledUntil, lastEventAt ?? 0) + every + SLACK_MS;
    if (now < deadline) return { settledUntil, lookAt: deadline };
    const overdue = `No event has come for ${Duration.fromMillis(every).rescale().toHuman()}. ${last}`;
    // One silence is one incident, however long it lasts.
    return { overdue: missing === null ? overdue : undefined, settledUntil, lookAt: now + every };
  }

  const { deadlines, zone } = expectation;
  const deadline = deadlines.before(now + 1) ?? settledUntil;
  const isMissed = deadline > settledUntil && (lastEventAt ?? 0) <= (deadlines.before(deadline) ?? 0);
  return {
    overdue: isMissed ? `No event came by ${zone.format(deadline)}. ${last}` : undefined,
    settledUntil: Math.max(settledUntil, now),
    lookAt: deadlines.after(now) ?? null,
  };
}
