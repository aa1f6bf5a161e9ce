import type { FlowKey } from "../../model/execution.ts";
import type { FinalState, State } from "../../model/states.ts";
import { briefOf } from "../brief-particulars.ts";
import { countEnding } from "../counts.ts";
import type { Transaction } from "../dialect.ts";
import { executionLabels, labelRows } from "../labels.ts";
import { SERVICE_LANE } from "../lanes.ts";
import { executions, type JournalRow, journal, type LogRow, logs, pins } from "../schema.ts";
import { endedOf, tally } from "../tallies.ts";
import type { Work } from "../work.ts";

interface RunRecord {
  flow: FlowKey;
  id: string;
  logs?: Pick<LogRow, "sequence" | "lines">[];
  /** JSON of `Particulars`, if they changed. */
  particulars?: string;
}

/** What a running execution has done since its last commit. Needs its job's fence. */
export interface Progress extends RunRecord {
  kind: "progress";
  entries: Pick<JournalRow, "key" | "value">[];
  /** If it changed. */
  state?: State;
  /** A task ended, so this execution is not what keeps crashing the process. */
  advanced: boolean;
  /** Other executions whose files it now reads. */
  pins?: string[];
}

export async function progress(changes: Progress[], work: Work): Promise<undefined> {
  const { transaction, jobs } = work;
  const states: { id: string; state: State }[] = [];
  for (const { id, flow, state, advanced } of changes) {
    const job = jobs.get(id);
    // An execution that was ordered to stop keeps showing that.
    if (!job || job.lane === SERVICE_LANE) continue;
    if (state) states.push({ id, state });
    if (advanced && job.crashes > 0) {
      Object.assign(job, { crashes: 0, lane: flow });
      jobs.touch(job);
    }
  }
  const entries = changes.flatMap(({ id, entries }) => entries.map((entry) => ({ executionId: id, ...entry })));
  const pinned = changes.flatMap(({ id, pins = [] }) => pins.map((pinnedId) => ({ pinnedId, jobId: id })));
  await transaction.insert(journal, entries, "replace");
  await transaction.insert(pins, pinned, "keep");
  await transaction.update(executions, ["state"], states);
  await writeRecords(changes, work);
}

/** Ends an execution and its job, and frees its gates. Needs that job's fence. */
export interface Finish extends RunRecord {
  kind: "finish";
  state: FinalState;
  endedAt: number;
  outputs: string | null;
  lastEntries: string;
}

export async function finish(changes: Finish[], work: Work): Promise<undefined> {
  await work.transaction.update(executions, ["state", "endedAt", "outputs", "lastEntries"], changes);
  await writeRecords(changes, work);
  const ended = changes.flatMap(({ id }) => work.jobs.get(id) ?? []);
  for (const job of ended) work.jobs.remove(job);
  await work.gates.leave(ended);

  const endings = changes.map(endedOf);
  for (const ending of endings) countEnding(work.counts, ending);
  await tally(work.transaction, work.node, endings);
}

async function writeRecords(records: RunRecord[], { transaction }: Work): Promise<void> {
  const chunks = records.flatMap(({ id, logs = [] }) => logs.map((chunk) => ({ executionId: id, ...chunk })));
  const changed = records.flatMap(({ id, particulars }) => (particulars ? [{ id, particulars }] : []));
  await transaction.insert(logs, chunks);
  if (changed.length > 0) await replaceParticulars(changed, transaction);
}

/** Keeps the index of labels in step. */
export async function replaceParticulars(
  changed: { id: string; particulars: string }[],
  transaction: Transaction,
): Promise<void> {
  const sql = "SELECT id, particulars FROM executions WHERE id = :id";
  const before = await transaction.queryEach<(typeof changed)[number]>(
    sql,
    changed.map(({ id }) => ({ id })),
  );
  await transaction.remove(executionLabels, labelRows(before));
  await transaction.insert(executionLabels, labelRows(changed), "keep");
  const rows = changed.map((row) => ({ ...row, brief: briefOf(row.particulars) }));
  await transaction.update(executions, ["brief", "particulars"], rows);
}
