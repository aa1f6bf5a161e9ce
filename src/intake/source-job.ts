import type { Flow, Trigger } from "../flow/compiled.ts";
import type { RunningJob } from "../jobs/running-job.ts";
import { describeError } from "../model/problem.ts";
import { findTrigger } from "../store/queries/triggers.ts";
import { bindTrigger, triggerOf } from "./bound-trigger.ts";
import { isTimeTrigger, seriesId, wakeCursor } from "./cursors/series.ts";
import type { IntakeParts } from "./parts.ts";
import { SourceRun } from "./source-run.ts";

const RECHECK_MS = 60_000;
const RECHECK_FAILING_MS = 5000;

/** The job whose holder is the one node that polls or listens for a trigger. */
export async function runSourceJob(parts: IntakeParts, job: RunningJob): Promise<unknown> {
  const flow = parts.flows.current(job.flow);
  const trigger = triggerOf(flow, job.claimed.payload);
  if (!flow || !trigger || flow.disabled || trigger.disabled) return job.end();
  if (isTimeTrigger(trigger)) return job.end([wakeCursor(flow.key, seriesId(flow.key, trigger))]);
  if (!trigger.definition.poll && !trigger.definition.listen) return checkKeys(parts, job, flow, trigger);

  const isPaused = async (): Promise<boolean> =>
    (await findTrigger(parts.store.read, { flow: flow.key, triggerId: trigger.id })).pausedBecause !== null;
  if (await isPaused()) return job.end();

  const stopping = new AbortController();
  job.onInterrupt = () => stopping.abort();
  // Every node calls the job when it loads the flow, and most of those calls change nothing.
  job.onCall = async () => {
    if (parts.flows.current(flow.key) !== flow || (await isPaused().catch(() => true))) stopping.abort();
  };
  if (job.interruption) stopping.abort();
  void job.onCall([]);

  await new SourceRun(parts, flow, trigger, stopping.signal, job.fence).run();
  if (stopping.signal.aborted) return job.sleep(0);
  return job.sleep(parts.host.clock.now() + RECHECK_MS);
}

/** A trigger that only takes pushes can fail in one way: its keys do not render, as when a secret is missing. */
async function checkKeys(parts: IntakeParts, job: RunningJob, flow: Flow, trigger: Trigger): Promise<unknown> {
  let error: string | null = null;
  try {
    await bindTrigger(parts, flow, trigger);
  } catch (thrown) {
    error = parts.surroundings.mask(describeError(thrown));
  }
  const report = { kind: "reportTrigger", flow: flow.key, triggerId: trigger.id, error } as const;
  if (!error && trigger.config.repeatable) return job.end([report]);
  return job.sleep(parts.host.clock.now() + (error ? RECHECK_FAILING_MS : RECHECK_MS), { alongside: [report] });
}
