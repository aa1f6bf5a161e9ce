import type { Counts } from "./counts.ts";
import type { Transaction } from "./dialect.ts";
import type { Hints } from "./job-table.ts";
import { type Change, rules } from "./rules/index.ts";
import { Work } from "./work.ts";

/** Names one claim of a job. A commit under a fence is refused once the job has gone to someone else. */
export interface Fence {
  jobId: string;
  epoch: number;
}

/** Changes that are stored together or not at all. */
export interface Commit {
  change: Change;
  alongside?: Change[];
  fence?: Fence;
}

export interface Batch {
  now: number;
  node: string;
  /** Set where nodes share the database: each batch renews the node's lease for this long. */
  leaseMs?: number;
  commits: Commit[];
}

export interface BatchOutcome {
  /** Of each commit's `change`. */
  results: unknown[];
  /** The positions of the commits whose fence did not hold. */
  fencedOut: number[];
  leaseLost: boolean;
  hints: Hints;
  counts: Counts;
}

type Rule = (changes: Change[], work: Work) => Promise<unknown[] | undefined>;

interface Group {
  changes: Change[];
  /** For each change, the commit that wants its result, or -1. */
  positions: number[];
}

/** Applies every commit of a batch. Changes of one kind go to their rule together, so each rule works on sets. */
export async function applyBatch(transaction: Transaction, batch: Batch): Promise<BatchOutcome> {
  const work = new Work(transaction, batch.now, batch.node);
  // These run in order, but are asked for together: most batches then read nothing more, and wait only twice.
  const [alive] = await Promise.all([
    renewLease(transaction, batch),
    transaction.lockFlows(flowsOf(batch)),
    work.jobs.load(batch.commits.flatMap(({ fence }) => (fence ? [fence.jobId] : []))),
    work.triggers.load(batch.commits.flatMap(({ change }) => (change.kind === "admit" ? [change] : []))),
  ]);
  if (!alive) work.node = undefined;

  const groups = new Map<string, Group>();
  const fencedOut: number[] = [];
  for (const [position, { change, alongside = [], fence }] of batch.commits.entries()) {
    if (fence && !holds(fence, work)) {
      fencedOut.push(position);
      continue;
    }
    addTo(groups, change, position);
    for (const companion of alongside) addTo(groups, companion, -1);
  }

  const results = new Array<unknown>(batch.commits.length).fill(undefined);
  for (const [kind, rule] of Object.entries(rules)) {
    const group = groups.get(kind);
    if (!group) continue;
    const ruleResults = await (rule as Rule)(group.changes, work);
    for (const [index, position] of group.positions.entries()) {
      if (position >= 0) results[position] = ruleResults?.[index];
    }
  }
  await work.flush();
  await work.gates.flush();
  return { results, fencedOut, leaseLost: !alive, hints: work.jobs.hints(), counts: work.counts };
}

// The update also locks the node's row, so no other node can declare it dead while this transaction gives it jobs.
async function renewLease(transaction: Transaction, { node, leaseMs }: Batch): Promise<boolean> {
  if (leaseMs === undefined) return true;
  const sql = `UPDATE nodes SET expiresAt = ${transaction.databaseNow} + :leaseMs WHERE id = :node`;
  return (await transaction.execute(sql, { node, leaseMs })) > 0;
}

function flowsOf({ commits }: Batch): string[] {
  const flows = new Set<string>();
  for (const { change, alongside = [] } of commits) {
    for (const each of [change, ...alongside]) {
      if ("flow" in each) flows.add(each.flow);
      if ("otherFlows" in each) for (const flow of each.otherFlows) flows.add(flow);
    }
  }
  return [...flows];
}

function holds({ jobId, epoch }: Fence, work: Work): boolean {
  const job = work.jobs.get(jobId);
  return job?.epoch === epoch && job.owner === work.node;
}

function addTo(groups: Map<string, Group>, change: Change, position: number): void {
  const group = groups.get(change.kind);
  if (!group) {
    groups.set(change.kind, { changes: [change], positions: [position] });
    return;
  }
  group.changes.push(change);
  group.positions.push(position);
}
