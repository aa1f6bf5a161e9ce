import type { FlowKey, Particulars, Stop } from "../../model/execution.ts";
import { type Child, signalKey } from "../journal-keys.ts";
import { type ExecutionRow, executions } from "../schema.ts";
import type { Work } from "../work.ts";

export interface StopExecution extends Stop {
  kind: "stop";
  flow: FlowKey;
  id: string;
  /** If retries have put a new execution in its place, that one is stopped. */
  orItsRetry?: boolean;
}

export function killChild({ flow, id }: Child, reason: string): StopExecution {
  return { kind: "stop", flow, id, state: "KILLED", reason, orItsRetry: true };
}

/** Gives false for an execution that has already ended. */
export async function stop(given: StopExecution[], work: Work): Promise<boolean[]> {
  const changes = await followRetries(given, work);
  await work.jobs.load(changes.map(({ id }) => id));
  const live = [...new Set(changes.flatMap(({ id }) => work.jobs.get(id) ?? []))];
  await work.gates.stopWaiting(live.filter(({ status }) => status === "blocked"));
  const results = changes.map(({ id, state, reason }) => {
    const job = work.jobs.get(id);
    if (job) work.stop(job, { state, reason });
    return job !== undefined;
  });
  await work.transaction.update(
    executions,
    ["state"],
    live.map(({ id }) => ({ id, state: "KILLING" as const })),
  );
  return results;
}

// A retry may read the files of the executions before it, so it pins them.
const LIVE_PINNERS = `SELECT executions.id, executions.particulars
  FROM pins JOIN jobs ON jobs.id = pins.jobId JOIN executions ON executions.id = jobs.id WHERE pins.pinnedId = :id`;

async function followRetries(changes: StopExecution[], work: Work): Promise<StopExecution[]> {
  const followed = changes.flatMap(({ id, orItsRetry }) => (orItsRetry ? [{ id }] : []));
  if (followed.length === 0) return changes;
  await work.flush();
  const pinners = await work.transaction.queryEach<Pick<ExecutionRow, "id" | "particulars">>(LIVE_PINNERS, followed);
  const retries = new Map<string | undefined, string>();
  for (const { id, particulars } of pinners) {
    const { retried, parent, originalId }: Particulars = JSON.parse(particulars ?? "{}");
    if (retried && parent) retries.set(originalId, id);
  }
  return changes.map((change) => (change.orItsRetry ? { ...change, id: retries.get(change.id) ?? change.id } : change));
}

/** Hands a value to an execution that waits, or will wait, for `name`. */
export interface Signal {
  kind: "signal";
  flow: FlowKey;
  id: string;
  name: string;
  /** JSON. */
  value: string;
}

/** Gives false for an execution that has already ended. */
export async function signal(changes: Signal[], work: Work): Promise<boolean[]> {
  await work.jobs.load(changes.map(({ id }) => id));
  return changes.map(({ id, name, value }) => {
    const job = work.jobs.get(id);
    if (job) work.signal(job, signalKey(name), value);
    return job !== undefined;
  });
}
