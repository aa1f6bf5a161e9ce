import type { FlowKey } from "../../model/execution.ts";
import { executions, pins } from "../schema.ts";
import type { Work } from "../work.ts";

/** Makes sure that a job exists, and that it runs or looks again: at once, or by `dueAt` at the latest. */
export interface WakeJob {
  kind: "wakeJob";
  flow: FlowKey;
  id: string;
  jobKind: string;
  /** For a new job. */
  payload?: string;
  lane?: string;
  dueAt?: number;
  /** An event or execution to keep while the job lives. */
  pin?: string;
}

export async function wakeJob(changes: WakeJob[], work: Work): Promise<undefined> {
  const { jobs } = work;
  await jobs.load(changes.map(({ id }) => id));
  for (const { id, flow, jobKind, payload, lane, dueAt } of changes) {
    const job = jobs.get(id);
    if (!job) {
      const added = jobs.add({ id, kind: jobKind, flow, payload, lane });
      if (dueAt !== undefined) jobs.move(added, "sleeping", dueAt);
    } else if (dueAt !== undefined && job.status === "sleeping") {
      jobs.move(job, "sleeping", Math.min(dueAt, job.dueAt ?? dueAt));
    } else {
      jobs.call(job);
    }
  }
  const pinned = changes.flatMap(({ id, pin }) => (pin ? [{ pinnedId: pin, jobId: id }] : []));
  await work.transaction.insert(pins, pinned, "keep");
}

/** These changes need the job's fence. `calls` is how many calls its owner has acted on: with more, it runs again. */
interface Release {
  flow: FlowKey;
  id: string;
  calls: number;
}

export interface SleepJob extends Release {
  kind: "sleepJob";
  /** Null sleeps until it is called. */
  dueAt: number | null;
  payload?: string;
}

export async function sleepJob(changes: SleepJob[], { jobs, now }: Work): Promise<undefined> {
  for (const { id, calls, dueAt, payload } of changes) {
    const job = jobs.get(id);
    if (!job) continue;
    job.payload = payload ?? job.payload;
    if (job.calls > calls || (dueAt !== null && dueAt <= now)) jobs.move(job, "ready");
    else jobs.move(job, "sleeping", dueAt);
  }
}

export interface EndJob extends Release {
  kind: "endJob";
}

export async function endJob(changes: EndJob[], { jobs, gates }: Work): Promise<undefined> {
  const ended = changes.flatMap(({ id, calls }) => {
    const job = jobs.get(id);
    if (!job) return [];
    if (job.calls > calls) jobs.move(job, "ready");
    else jobs.remove(job);
    return job.calls > calls ? [] : [job];
  });
  await gates.leave(ended);
}

/** Sends an execution whose start was put off to its gates, now that it is due. */
export interface Requeue extends Release {
  kind: "requeue";
}

export async function requeue(changes: Requeue[], { jobs, gates, transaction }: Work): Promise<undefined> {
  const entering = changes.flatMap(({ id, calls }) => {
    const job = jobs.get(id);
    if (!job) return [];
    jobs.move(job, "ready");
    return job.calls > calls ? [] : [job];
  });
  await gates.enter(entering);
  const queued = entering.filter(({ status }) => status === "blocked");
  await transaction.update(
    executions,
    ["state"],
    queued.map(({ id }) => ({ id, state: "QUEUED" as const })),
  );
}
