import type { FlowKey, Labels, Particulars } from "../../model/execution.ts";
import { parseJson, toJson } from "../../model/json.ts";
import { requestsOf } from "../gate-table.ts";
import { executions } from "../schema.ts";
import type { Work } from "../work.ts";
import { replaceParticulars } from "./progress.ts";

/** Lets a queued execution start past its limits. It counts against them while it lives. */
export interface Unqueue {
  kind: "unqueue";
  flow: FlowKey;
  id: string;
}

/** Gives false for an execution that is not queued. */
export async function unqueue(changes: Unqueue[], { jobs, gates, transaction }: Work): Promise<boolean[]> {
  await jobs.load(changes.map(({ id }) => id));
  const live = new Set(changes.flatMap(({ id }) => jobs.get(id) ?? []));
  const queued = [...live].filter(({ status }) => status === "blocked");
  await gates.letThrough(queued);
  await transaction.update(
    executions,
    ["state"],
    queued.map(({ id }) => ({ id, state: "CREATED" as const })),
  );
  return changes.map(({ id }) => queued.some((job) => job.id === id));
}

/** Takes a trigger's gate away from the execution that holds it, which goes on. */
export interface Unlock {
  kind: "unlock";
  flow: FlowKey;
  gateId: string;
}

/** Gives false for a gate that nothing holds. */
export async function unlock(changes: Unlock[], work: Work): Promise<boolean[]> {
  const { jobs, gates, transaction } = work;
  const results: boolean[] = [];
  for (const { flow, gateId } of changes) {
    await work.flush();
    const sql = "SELECT id FROM jobs WHERE flow = :flow AND held > 0";
    const ids = (await transaction.query<{ id: string }>(sql, { flow })).map(({ id }) => id);
    await jobs.load(ids);
    const holders = ids.flatMap((id) => jobs.get(id) ?? []).filter((job) => requestsOf(job)[0]?.id === gateId);
    await gates.leaveFirst(holders);
    results.push(holders.length > 0);
  }
  return results;
}

export interface AddLabels {
  kind: "addLabels";
  flow: FlowKey;
  id: string;
  labels: Labels;
}

/** Gives false for an execution that has not ended, since its runner would write over them. */
export async function addLabels(changes: AddLabels[], { transaction }: Work): Promise<boolean[]> {
  const results: boolean[] = [];
  for (const { id, labels } of changes) {
    const [row] = await transaction.find(executions, [{ id }]);
    const hasEnded = row !== undefined && row.endedAt !== null;
    results.push(hasEnded);
    if (!hasEnded) continue;
    const before = parseJson(row.particulars ?? "{}") as Particulars;
    const particulars = toJson({ ...before, labels: { ...before.labels, ...labels } });
    await replaceParticulars([{ id, particulars }], transaction);
  }
  return results;
}
