import type { FlowKey, Stop } from "../../model/execution.ts";
import { signalKey } from "../journal-keys.ts";
import { executions } from "../schema.ts";
import type { Work } from "../work.ts";

export interface StopExecution extends Stop {
  kind: "stop";
  flow: FlowKey;
  id: string;
}

/** Gives false for an execution that has already ended. */
export async function stop(changes: StopExecution[], work: Work): Promise<boolean[]> {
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
