import { CRASHES_UNTIL_FAILED, CRASHES_UNTIL_SUSPECT, SERVICE_LANE, SUSPECT_LANE } from "../lanes.ts";
import { type JobRow, type NodeRow, nodes } from "../schema.ts";
import type { Work } from "../work.ts";

export interface Join {
  kind: "join";
  node: string;
  leaseMs: number;
  /** No other node can be alive. */
  alone: boolean;
}

export async function join(changes: Join[], work: Work): Promise<undefined> {
  const { transaction } = work;
  for (const { node, leaseMs, alone } of changes) {
    if (alone) await takeJobsFrom(await transaction.query<NodeRow>("SELECT id FROM nodes"), "crashed", work);
    const sql = `INSERT INTO nodes (id, expiresAt) VALUES (:node, ${transaction.databaseNow} + :leaseMs)`;
    await transaction.execute(sql, { node, leaseMs });
  }
}

/** Frees the jobs of every node whose lease has run out. */
export async function reap(_changes: { kind: "reap" }[], work: Work): Promise<undefined> {
  const { transaction } = work;
  const expired = `SELECT id FROM nodes WHERE expiresAt < ${transaction.databaseNow} ${transaction.skipLocked}`;
  await takeJobsFrom(await transaction.query<NodeRow>(expired), "crashed", work);
}

/** Gives up this node's lease and whatever it still holds. */
export async function leave(_changes: { kind: "leave" }[], work: Work): Promise<undefined> {
  if (work.node !== undefined) await takeJobsFrom([{ id: work.node }], "left", work);
}

async function takeJobsFrom(gone: Pick<NodeRow, "id">[], how: "crashed" | "left", work: Work): Promise<void> {
  const { transaction, jobs } = work;
  if (gone.length === 0) return;
  await work.flush();
  // This reads the whole table. It is rare, and an index on the owner would cost every event.
  const orphans = await transaction.queryEach<Pick<JobRow, "id">>(
    "SELECT id FROM jobs WHERE owner = :id AND status = 'running'",
    gone.map(({ id }) => ({ id })),
  );
  await jobs.load(orphans.map(({ id }) => id));
  for (const job of orphans.flatMap(({ id }) => jobs.get(id) ?? [])) {
    jobs.move(job, "ready");
    if (how === "crashed" && job.lane !== SERVICE_LANE) blame(job, work);
  }
  await transaction.remove(nodes, gone);
}

function blame(job: JobRow, work: Work): void {
  job.crashes++;
  if (job.crashes >= CRASHES_UNTIL_SUSPECT) job.lane = SUSPECT_LANE;
  if (job.crashes < CRASHES_UNTIL_FAILED) return;
  const reason = `The service died ${job.crashes} times in a row while it ran this execution, at last on its own.`;
  work.stop(job, { state: "FAILED", reason });
}
