import { CRASHES_UNTIL_FAILED, CRASHES_UNTIL_SUSPECT, needsWorker, SUSPECT_LANE } from "../lanes.ts";
import { type JobRow, type NodeRow, nodes } from "../schema.ts";
import type { Work } from "../work.ts";

export interface Join {
  kind: "join";
  node: string;
  leaseMs: number;
  /** No other node can be alive. */
  alone: boolean;
  /** The name under which the same process lost its lease. */
  formerly?: string;
}

export async function join(changes: Join[], work: Work): Promise<undefined> {
  const { transaction } = work;
  for (const { node, leaseMs, alone, formerly } of changes) {
    if (alone) await takeJobsFrom(await transaction.query<NodeRow>("SELECT id FROM nodes"), "crashed", work);
    if (formerly) await takeJobsFrom(await transaction.find(nodes, [{ id: formerly }], "lock"), "left", work);
    await transaction.execute(
      `INSERT INTO nodes (id, expiresAt, workers, workersInUse) VALUES (:node, ${transaction.databaseNow} + :leaseMs, 0, 0)`,
      { node, leaseMs },
    );
  }
}

export type Load = Pick<NodeRow, "workers" | "workersInUse">;

/** The other nodes that take work, with their loads added up. */
export interface Peers extends Load {
  count: number;
}

export interface Heartbeat extends Load {
  kind: "heartbeat";
  leaseMs: number;
  /** Leases have been too long for so long that a live node would have renewed its own. */
  endsOverlongLeases?: boolean;
}

export interface Heard {
  peers: Peers;
  /** Some lease has more than its whole length to run, so the database's clock was set back since it was renewed. */
  hasOverlongLeases: boolean;
}

/** A node that has been silent for this long is left no share of the work, though it keeps what it has. */
const OVERDUE_MS = 3000;

/** Tells the other nodes how busy this one is, and frees the jobs of any whose lease has run out. */
export async function heartbeat(changes: Heartbeat[], work: Work): Promise<Heard[]> {
  const { transaction, node: id = "" } = work;
  const loads = changes.map(({ workers, workersInUse }) => ({ id, workers, workersInUse }));
  await transaction.update(nodes, ["workers", "workersInUse"], loads);

  const { leaseMs, endsOverlongLeases } = changes[0] as Heartbeat;
  const left = `expiresAt - ${transaction.databaseNow}`;
  // Its own lease can run out within this transaction. Were it to drop its own row, a claim in the same batch would
  // give jobs to a node that nobody will ever find dead.
  const odd = await transaction.query<{ id: string; leftMs: number }>(
    `SELECT id, ${left} AS leftMs FROM nodes
     WHERE id <> :id AND ${left} NOT BETWEEN 0 AND :leaseMs ${transaction.skipLocked}`,
    { id, leaseMs },
  );
  const gone = odd.filter(({ leftMs }) => leftMs < 0 || endsOverlongLeases);
  await takeJobsFrom(gone, "crashed", work);

  // This commit has just renewed its own lease, so a peer's is behind it by as long as that peer has been silent.
  const [peers] = await transaction.query<Peers>(
    `SELECT count(*) AS count, coalesce(sum(workers), 0) AS workers, coalesce(sum(workersInUse), 0) AS workersInUse
     FROM nodes WHERE id <> :id AND workers > 0
     AND expiresAt > (SELECT expiresAt FROM nodes WHERE id = :id) - ${OVERDUE_MS}`,
    { id },
  );
  return changes.map(() => ({ peers: peers as Peers, hasOverlongLeases: odd.length > gone.length }));
}

/** Gives up this node's lease and whatever it still holds. */
export async function leave(_changes: { kind: "leave" }[], work: Work): Promise<undefined> {
  if (work.node !== undefined) await takeJobsFrom([{ id: work.node }], "left", work);
  // A claim in the same batch would give jobs to a node that nobody will ever find dead.
  work.node = undefined;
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
    if (how === "crashed" && needsWorker(job.lane)) blame(job, work);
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
