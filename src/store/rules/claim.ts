import type { FlowKey } from "../../model/execution.ts";
import { requestsOf } from "../gate-table.ts";
import { BEFORE_FLOW_LANES, mayTakeWorker, SERVICE_LANE, SOURCE_LANE, SUSPECT_LANE } from "../lanes.ts";
import { startPermitTimers } from "../permits.ts";
import { type ExecutionRow, executions, type JobRow, type JournalRow, journal } from "../schema.ts";
import type { Work } from "../work.ts";
import { weightsOf, withinRoom } from "./heavy-jobs.ts";

/** Bounds one transaction. The rest is left for the next claim, which follows at once. */
const MAX_AT_ONCE = 1000;

export interface Claim {
  kind: "claim";
  /** Workers that are free, and how many of them are on offer: all by default. */
  free: number;
  offered?: number;
  /** The most sleeping jobs to wake. */
  waking?: number;
  /** Bytes on offer for heavy executions. */
  room: number;
  /** Workers in use, by flow. */
  held: [FlowKey, number][];
  /** Flows take turns: this claim looks at those after the one named. */
  after: string;
  /** Whether it takes jobs that need no worker. */
  service: boolean;
  suspect: boolean;
  /** How many more triggers it may poll or listen for. */
  sources: number;
}

/** All that an execution needs to go on. */
export interface ExecutionStart
  extends Pick<ExecutionRow, "revision" | "triggerId" | "eventId" | "createdAt" | "particulars"> {
  eventData: string | null;
  entries: JournalRow[];
}

export interface ClaimedJob extends Pick<JobRow, "id" | "kind" | "flow" | "lane" | "epoch" | "calls" | "payload"> {
  /** It slept before its gates, and has to pass them before it may run. */
  beforeGates: boolean;
  execution?: ExecutionStart;
}

export interface Claimed {
  jobs: ClaimedJob[];
  /** This node's running jobs that were called. */
  called: { id: string; calls: number; entries: JournalRow[] }[];
  /** The flows that were looked at, and of them those with more jobs ready. */
  seen: FlowKey[];
  waiting: FlowKey[];
  /** Of those, the flows whose next job is waiting for room. */
  tooHeavy: FlowKey[];
  /** False when flows beyond the last in `seen` may have jobs ready too. */
  reachedEnd: boolean;
  serviceWaiting: boolean;
  suspectWaiting: boolean;
  nextDueAt: number | null;
}

const readyJobs = ({ transaction }: Work): string =>
  `SELECT * FROM jobs WHERE status = 'ready' AND lane = :lane ORDER BY priority, id LIMIT :count ${transaction.skipLocked}`;

// Not min(): a planner that believes the table empty would read every row for that.
const laneAfter = (lane: string): string =>
  `SELECT lane FROM jobs WHERE status = 'ready' AND lane > ${lane} ORDER BY lane LIMIT 1`;

// Steps through the ready index one lane at a time, so a long backlog costs a single look.
const READY_FLOWS = `
  WITH RECURSIVE lanes (lane) AS (
    SELECT (${laneAfter(":after")})
    UNION ALL
    SELECT (${laneAfter("lanes.lane")}) FROM lanes WHERE lane IS NOT NULL
  )
  SELECT lane FROM lanes WHERE lane IS NOT NULL LIMIT :count`;

export async function claim(changes: Claim[], work: Work): Promise<Claimed[]> {
  const results: Claimed[] = [];
  for (const change of changes) results.push(await claimOnce(change, work));
  return results;
}

async function claimOnce(change: Claim, work: Work): Promise<Claimed> {
  const { transaction, jobs, node } = work;
  const { free, offered = free } = change;
  const { woken, nextDueAt } = await wakeDue(work, change);
  const called = await takeCalls(work);

  const flowCount = Math.max(offered, 32);
  const after = change.after || BEFORE_FLOW_LANES;
  const seen = (await transaction.query<{ lane: string }>(READY_FLOWS, { after, count: flowCount })).map(
    ({ lane }) => lane,
  );
  const share = Math.ceil(offered / Math.max(seen.length, 1));
  // One more than may be taken, to learn whether more are waiting.
  const ready = await transaction.queryEach<JobRow>(readyJobs(work), [
    { lane: SERVICE_LANE, count: change.service ? MAX_AT_ONCE + 1 : 0 },
    { lane: SOURCE_LANE, count: Math.min(change.sources, MAX_AT_ONCE) },
    { lane: SUSPECT_LANE, count: 2 },
    ...seen.map((lane) => ({ lane, count: share + 1 })),
  ]);
  const service = ready.filter(({ lane }) => lane === SERVICE_LANE);
  const sources = ready.filter(({ lane }) => lane === SOURCE_LANE);
  const suspects = ready.filter(({ lane }) => lane === SUSPECT_LANE);
  const candidates = ready.filter(({ lane, flow }) => lane === flow);

  const ranked = rankFairly(candidates, share, change);
  const weights = await weightsOf(transaction, [...service, ...ranked.keys()]);
  const { fitting, tooHeavy } = withinRoom([...ranked.keys()], weights, change.room);

  const chosen = [
    // Executions that only have to be ended wait for no room, so each claim takes one heavy one.
    ...withinRoom(service.slice(0, MAX_AT_ONCE), weights, 1).fitting,
    ...sources,
    ...suspects.slice(0, change.suspect ? 1 : 0),
    ...fitting.filter((job, taken) => mayTakeWorker(ranked.get(job) ?? 0, free - taken)).slice(0, offered),
  ];
  const taken = node === undefined ? [] : jobs.adopt(chosen);
  for (const job of taken) jobs.claim(job, node ?? "");
  taken.push(...woken);
  const firstDueAt = Math.min(nextDueAt ?? Infinity, await startPermitTimers(taken, work));
  const stillReady = ({ status }: JobRow): boolean => status === "ready";

  return {
    jobs: await describe(taken, work),
    called,
    seen,
    waiting: [...new Set(candidates.filter(stillReady).map(({ flow }) => flow))],
    tooHeavy,
    reachedEnd: seen.length < flowCount,
    serviceWaiting: service.some(stillReady) || sources.length === MAX_AT_ONCE,
    suspectWaiting: suspects.some(stillReady),
    nextDueAt: firstDueAt === Infinity ? null : firstDueAt,
  };
}

/** Makes due jobs ready, and gives the time of the next. With `service`, it claims those that need no worker at once. */
async function wakeDue(
  work: Work,
  { service, waking = MAX_AT_ONCE }: Claim,
): Promise<{ woken: JobRow[]; nextDueAt: number | null }> {
  const { transaction, jobs, now, node } = work;
  await work.flush();
  const sleeping = "FROM jobs WHERE status = 'sleeping'";
  const due = await transaction.query<JobRow>(
    `SELECT * ${sleeping} AND dueAt <= :now ORDER BY dueAt LIMIT :count ${transaction.skipLocked}`,
    { now, count: Math.min(waking, MAX_AT_ONCE) },
  );
  for (const job of jobs.adopt(due)) {
    if (service && node !== undefined && job.lane === SERVICE_LANE) jobs.claim(job, node);
    else jobs.move(job, "ready");
  }
  await jobs.flush();
  const [next] = await transaction.query<{ dueAt: number }>(
    `SELECT dueAt ${sleeping} AND dueAt IS NOT NULL ORDER BY dueAt LIMIT 1`,
  );
  return { woken: due.filter(({ status }) => status === "running"), nextDueAt: next?.dueAt ?? null };
}

async function takeCalls({ transaction, jobs, node }: Work): Promise<Claimed["called"]> {
  const sql = `SELECT * FROM jobs WHERE inbox IS NOT NULL AND owner = :node ${transaction.skipLocked}`;
  const called = jobs.adopt(await transaction.query<JobRow>(sql, { node: node ?? "" }));
  const keys = called.flatMap((job) => {
    const inbox: string[] = JSON.parse(job.inbox ?? "[]");
    job.inbox = null;
    jobs.touch(job);
    return inbox.map((key) => ({ executionId: job.id, key }));
  });
  const entries = byExecution(await transaction.find(journal, keys));
  return called.map(({ id, calls }) => ({ id, calls, entries: entries.get(id) ?? [] }));
}

/** Gives each job the number of workers that its flow would hold before it, and puts the fewest, then the oldest, first. */
function rankFairly(candidates: JobRow[], share: number, { held }: Claim): Map<JobRow, number> {
  const counts = new Map<FlowKey, number>();
  const heldBy = new Map(held);
  const ranked = candidates.flatMap((job) => {
    const place = counts.get(job.flow) ?? 0;
    counts.set(job.flow, place + 1);
    return place < share ? [{ job, rank: (heldBy.get(job.flow) ?? 0) + place }] : [];
  });
  ranked.sort((first, second) => first.rank - second.rank || (first.job.id < second.job.id ? -1 : 1));
  return new Map(ranked.map(({ job, rank }) => [job, rank]));
}

async function describe(taken: JobRow[], { transaction, now }: Work): Promise<ClaimedJob[]> {
  const beforeGates = (job: JobRow): boolean => job.lane !== SERVICE_LANE && job.held < requestsOf(job).length;
  const running = taken.filter((job) => job.kind === "execution" && !beforeGates(job));
  const rows = await transaction.queryEach<ExecutionStart & Pick<ExecutionRow, "id" | "startedAt">>(
    `SELECT x.id, x.revision, x.triggerId, x.eventId, x.createdAt, x.startedAt, x.particulars, e.data AS eventData
     FROM executions x LEFT JOIN events e ON e.id = x.eventId WHERE x.id = :id`,
    running.map(({ id }) => ({ id })),
  );
  // A job that was never claimed, called or restarted has no journal.
  const resumed = running.filter(({ epoch, calls }) => epoch > 1 || calls > 0);
  const entries = byExecution(
    await transaction.queryEach<JournalRow>(
      "SELECT * FROM journal WHERE executionId = :id",
      resumed.map(({ id }) => ({ id })),
    ),
  );
  const starts = new Map(rows.map((row) => [row.id, { ...row, entries: entries.get(row.id) ?? [] }]));
  const working = running.filter(({ lane }) => lane !== SERVICE_LANE);
  await transaction.update(
    executions,
    ["state", "startedAt"],
    working.map(({ id }) => ({ id, state: "RUNNING" as const, startedAt: starts.get(id)?.startedAt ?? now })),
  );
  return taken.map((job) => {
    const { id, kind, flow, lane, epoch, calls, payload } = job;
    return { id, kind, flow, lane, epoch, calls, payload, beforeGates: beforeGates(job), execution: starts.get(id) };
  });
}

function byExecution(rows: JournalRow[]): Map<string, JournalRow[]> {
  return Map.groupBy(rows, ({ executionId }) => executionId);
}
