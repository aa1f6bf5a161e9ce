import type { FlowKey } from "../../model/execution.ts";
import type { Transaction } from "../dialect.ts";
import { LIGHT_BYTES } from "../lanes.ts";
import type { JobRow } from "../schema.ts";

// Neither database reads a value to tell its length.
const SIZE = "coalesce(octet_length(e.data), 0) + coalesce(octet_length(x.particulars), 0)";
const HEAVY = `SELECT x.id, ${SIZE} AS weight FROM executions x LEFT JOIN events e ON e.id = x.eventId
  WHERE x.id = :id AND ${SIZE} > ${LIGHT_BYTES}`;

/** Of those jobs that are executions with a large event or large inputs. */
export async function weightsOf(transaction: Transaction, jobs: JobRow[]): Promise<Map<string, number>> {
  const rows = await transaction.queryEach<{ id: string; weight: number }>(
    HEAVY,
    jobs.filter(({ kind }) => kind === "execution").map(({ id }) => ({ id })),
  );
  return new Map(rows.map(({ id, weight }) => [id, weight]));
}

/** Takes jobs until their weight has used up `room`, and after that only light ones that overtake none of their flow. */
export function withinRoom(
  jobs: JobRow[],
  weights: Map<string, number>,
  room: number,
): { fitting: JobRow[]; tooHeavy: FlowKey[] } {
  const fitting: JobRow[] = [];
  const tooHeavy = new Set<FlowKey>();
  let left = room;
  for (const job of jobs) {
    const weight = weights.get(job.id) ?? 0;
    if (weight > 0 && left <= 0) tooHeavy.add(job.flow);
    if (job.kind === "execution" && tooHeavy.has(job.flow)) continue;
    fitting.push(job);
    left -= weight;
  }
  return { fitting, tooHeavy: [...tooHeavy] };
}
