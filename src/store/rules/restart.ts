import type { FlowKey } from "../../model/execution.ts";
import type { GateRequest } from "../../model/gates.ts";
import type { LogLine } from "../../model/log.ts";
import { isFinal } from "../../model/states.ts";
import { CHUNKS_PER_CLAIM } from "../journal-keys.ts";
import { executions, type JournalRow, journal, logs } from "../schema.ts";
import { endedOf, tally } from "../tallies.ts";
import type { Work } from "../work.ts";

/** Brings an execution that has ended back to life, with a journal from which it goes on. */
export interface Restart {
  kind: "restart";
  flow: FlowKey;
  id: string;
  /** The end that this undoes. If the execution has gone on since, nothing changes. */
  endedAt: number;
  revision: number;
  /** In place of its whole journal. */
  entries: Pick<JournalRow, "key" | "value">[];
  gates: GateRequest[];
  line: LogLine;
}

/** Gives false where someone else got there first. */
export async function restart(changes: Restart[], work: Work): Promise<boolean[]> {
  const { transaction, jobs } = work;
  const rows = new Map((await transaction.find(executions, changes)).map((row) => [row.id, row]));
  const restarts = changes.flatMap((change) => {
    const row = rows.get(change.id);
    if (!row || !isFinal(row.state) || row.endedAt !== change.endedAt) return [];
    rows.delete(change.id);
    return [{ change, ended: endedOf({ ...change, state: row.state }) }];
  });
  const accepted = restarts.map(({ change }) => change);

  const epochs = await unusedEpochs(accepted, work);
  const revived = accepted.map((change) => {
    const { id, flow, gates } = change;
    const job = jobs.add({
      id,
      kind: "execution",
      flow,
      lane: flow,
      gates: gates.length > 0 ? JSON.stringify(gates) : null,
    });
    job.epoch = epochs.get(id) ?? 1;
    return { ...change, job };
  });
  await work.gates.enter(revived.map(({ job }) => job));

  const owners = accepted.map(({ id }) => ({ executionId: id }));
  await transaction.remove(journal, owners, ["executionId"]);
  await transaction.insert(
    journal,
    accepted.flatMap(({ id, entries }) => entries.map((entry) => ({ executionId: id, ...entry }))),
  );
  await transaction.insert(
    logs,
    revived.map(({ id, job, line }) => ({
      executionId: id,
      sequence: job.epoch * CHUNKS_PER_CLAIM,
      lines: JSON.stringify([line]),
    })),
  );
  await transaction.update(
    executions,
    ["state", "revision", "endedAt", "outputs", "lastEntries"],
    revived.map(({ id, revision, job }) => {
      const state = job.status === "blocked" ? ("QUEUED" as const) : ("RESTARTED" as const);
      return { id, revision, state, endedAt: null, outputs: null, lastEntries: null };
    }),
  );
  await tally(
    transaction,
    work.node,
    restarts.map(({ ended }) => ended),
    -1,
  );
  const done = new Set(accepted);
  return changes.map((change) => done.has(change));
}

/** An epoch above zero makes the next claim load the journal, and one above all earlier keeps the log in order. */
async function unusedEpochs(changes: Restart[], { transaction }: Work): Promise<Map<string, number>> {
  const lastChunks = await transaction.queryEach<{ executionId: string; sequence: number }>(
    "SELECT executionId, sequence FROM logs WHERE executionId = :id ORDER BY sequence DESC LIMIT 1",
    changes.map(({ id }) => ({ id })),
  );
  return new Map(
    lastChunks.map(({ executionId, sequence }) => [executionId, Math.floor(sequence / CHUNKS_PER_CLAIM) + 1]),
  );
}
