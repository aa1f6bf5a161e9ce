// An execution asks for the gates of the revision that made it. When a later one adds a limit or changes a key, the
// flow's gates close, a job gives each live execution the new ones, and they open again. So the limit counts them all.
import { isDeepStrictEqual } from "node:util";
import type { FlowKey } from "../../model/execution.ts";
import { type FlowLimits, type GateRequest, gateRange, needsNewGates } from "../../model/gates.ts";
import type { StoredLimits } from "../gate-limits.ts";
import { requestsOf } from "../gate-table.ts";
import { SERVICE_LANE } from "../lanes.ts";
import { resetPermitTimers } from "../permits.ts";
import { executions, type GateRow, type JobRow } from "../schema.ts";
import type { Work } from "../work.ts";
import { wakeJob } from "./jobs.ts";

export const REGATE_JOB = "regate";

/** Gates number their queues from 0, so tickets from here on go ahead of all who came while the gates were closed. */
const EARLY_TICKETS = -(2 ** 50);

/** Applies a revision's limits to the flow's live executions. */
export interface ApplyLimits {
  kind: "applyLimits";
  flow: FlowKey;
  revision: number;
  limits: FlowLimits;
}

export async function applyLimits(changes: ApplyLimits[], work: Work): Promise<undefined> {
  const book = work.gates.limits;
  await book.load(changes.map(({ flow }) => flow));
  const changed = new Map<FlowKey, StoredLimits>();
  for (const { flow, revision, limits } of changes) {
    const before = changed.get(flow) ?? book.get(flow);
    // Every node says so as it loads the revision, and one may be late.
    if (before && before.revision > revision) continue;
    const isRegating = before !== undefined && (before.isRegating || needsNewGates(before, limits));
    const after = { ...limits, revision, isRegating };
    if (isDeepStrictEqual(after, before)) continue;
    changed.set(flow, after);
    if (limits.ratePeriod !== (before?.ratePeriod ?? 0)) await resetPermitTimers(flow, limits.ratePeriod, work);
    if (isRegating) await beginRegating(flow, work);
  }
  await book.replace(changed);

  const kinds = [...changed].flatMap(([flow, { capacities }]) =>
    Object.entries(capacities).map(([kind, capacity]) => ({ ...gateRange(flow, kind), capacity })),
  );
  const resized = await work.transaction.queryEach<GateRow>(
    `SELECT id, :capacity AS capacity, used, waiting, nextTicket FROM gates
     WHERE id >= :first AND id < :beyond AND gates.capacity <> :capacity`,
    kinds,
  );
  await work.gates.resize(resized);
}

/** Executions that only wait for a worker are past their gates, so they sleep until they have been given new ones. */
async function beginRegating(flow: FlowKey, work: Work): Promise<void> {
  await work.flush();
  const sql = "UPDATE jobs SET status = 'sleeping' WHERE status = 'ready' AND lane = :flow AND epoch = 0";
  await work.transaction.execute(sql, { flow });
  await wakeJob([{ kind: "wakeJob", flow, id: `${REGATE_JOB} ${flow}`, jobKind: REGATE_JOB }], work);
}

export interface NewGates {
  id: string;
  gates: GateRequest[];
  /** An execution of the same flow waits for it, so behind that one it could wait for ever. */
  mayNotWait: boolean;
}

/** Gives the next of a flow's executions, in the order of their ids, the gates of `revision`. */
export interface Regate {
  kind: "regate";
  flow: FlowKey;
  revision: number;
  executions: NewGates[];
  /** How many came before these. */
  done: number;
  /** The gates then open. */
  areLast: boolean;
}

export async function regate(changes: Regate[], work: Work): Promise<undefined> {
  const { limits } = work.gates;
  await limits.load(changes.map(({ flow }) => flow));
  for (const change of changes) {
    const stored = limits.get(change.flow);
    // Otherwise a newer revision has called the job, which begins again.
    if (stored?.isRegating && stored.revision === change.revision) await regateOnce(change, work);
  }
}

async function regateOnce(change: Regate, work: Work): Promise<void> {
  const { gates, jobs, transaction } = work;
  const planned = new Map(change.executions.map((each) => [each.id, each]));
  const live = await liveJobs([...planned.keys()], work);
  const waiting = new Set(live.filter(waitsToStart));
  const started = live.filter((job) => !waiting.has(job) && !isPutOff(job));
  await gates.stopWaiting([...waiting]);
  await gates.leave(live);

  for (const job of live) {
    job.gates = JSON.stringify(planned.get(job.id)?.gates);
    jobs.touch(job);
    if (planned.get(job.id)?.mayNotWait && waiting.delete(job)) started.push(job);
  }
  // A rate limit counts starts, and theirs are past.
  for (const job of started) job.gates = JSON.stringify(requestsOf(job).filter(({ period }) => period === undefined));
  await gates.countIn(started);

  await gates.enter([...waiting]);
  const queued = [...waiting].filter(({ status }) => status === "blocked");
  for (const [index, job] of queued.entries()) job.ticket = EARLY_TICKETS + change.done + index;
  const states = queued.map(({ id }) => ({ id, state: "QUEUED" as const }));
  await transaction.update(executions, ["state"], states);
  if (!change.areLast) return;

  await gates.limits.endRegating(change.flow);
  const queues = "SELECT * FROM gates WHERE id >= :first AND id < :beyond AND waiting > 0";
  await gates.reopen(await transaction.query<GateRow>(queues, gateRange(change.flow)));
}

async function liveJobs(ids: string[], { jobs }: Work): Promise<JobRow[]> {
  await jobs.load(ids);
  // One that was ordered to stop keeps what it has until it ends.
  return ids.flatMap((id) => jobs.get(id) ?? []).filter(({ lane }) => lane !== SERVICE_LANE);
}

function waitsToStart({ status, epoch, dueAt }: JobRow): boolean {
  return status === "blocked" || (epoch === 0 && dueAt === null);
}

/** It goes to its gates once its time to start has come. */
function isPutOff(job: JobRow): boolean {
  return job.held < requestsOf(job).length || (job.epoch === 0 && job.held === 0);
}
