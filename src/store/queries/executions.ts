import type { TaskRun } from "../../model/execution.ts";
import { parseJson } from "../../model/json.ts";
import type { LogLine } from "../../model/log.ts";
import type { Reader } from "../dialect.ts";
import { isTaskRunKey, type JournalEntries } from "../journal-keys.ts";
import { linesOfChunk } from "../log-chunks.ts";
import type { ExecutionRow, JobRow, JournalRow, LogRow } from "../schema.ts";

export async function findExecution(read: Reader, id: string): Promise<ExecutionRow | undefined> {
  const [row] = await read.query<ExecutionRow>("SELECT * FROM executions WHERE id = :id", { id });
  return row;
}

/** In the order of `ids`. */
export function findExecutions(read: Reader, ids: string[]): Promise<ExecutionRow[]> {
  return read.queryEach(
    "SELECT * FROM executions WHERE id = :id",
    ids.map((id) => ({ id })),
  );
}

/** Its `particulars` may lack its inputs and its trigger's variables. */
export type BriefExecution = Omit<ExecutionRow, "brief" | "outputs" | "lastEntries">;

export function briefExecutions(read: Reader, ids: string[]): Promise<BriefExecution[]> {
  return read.queryEach(
    `SELECT id, flow, revision, triggerId, eventId, state, createdAt, startedAt, endedAt,
       coalesce(brief, particulars) AS particulars
     FROM executions WHERE id = :id`,
    ids.map((id) => ({ id })),
  );
}

type LiveExecution = Pick<ExecutionRow, "id" | "flow" | "state"> & Pick<JobRow, "status" | "dueAt">;

/** All of them, oldest first, so it is only for a store that has few. */
export function liveExecutions(read: Reader): Promise<LiveExecution[]> {
  return read.query(
    "SELECT jobs.id, jobs.flow, state, status, dueAt FROM jobs JOIN executions ON executions.id = jobs.id ORDER BY jobs.id",
  );
}

type Journaled = Pick<ExecutionRow, "id" | "lastEntries">;

export async function readJournal(read: Reader, execution: Journaled): Promise<JournalEntries> {
  const [entries = {}] = await readJournals(read, [execution]);
  return entries;
}

/** In the order of `executions`. */
export async function readJournals(read: Reader, executions: Journaled[]): Promise<JournalEntries[]> {
  const rows = await read.queryEach<JournalRow>(
    "SELECT * FROM journal WHERE executionId = :id",
    executions.map(({ id }) => ({ id })),
  );
  const rowsOf = Map.groupBy(rows, ({ executionId }) => executionId);
  return executions.map(({ id, lastEntries }) => {
    const entries = Object.fromEntries((rowsOf.get(id) ?? []).map(({ key, value }) => [key, parseJson(value)]));
    return Object.assign(entries, parseJson(lastEntries ?? "{}"));
  });
}

/** In the order in which they started. */
export function taskRunsOf(entries: JournalEntries): TaskRun[] {
  return Object.entries(entries)
    .flatMap(([key, entry]) => (isTaskRunKey(key) ? [entry as TaskRun] : []))
    .sort((first, second) => first.order - second.order);
}

export interface LogPage {
  lines: LogLine[];
  /** Where the next page starts. It is the same as `after` when there is nothing more for now. */
  next: number;
}

/** The log, a few stored chunks at a time. */
export async function readLog(read: Reader, executionId: string, after = 0): Promise<LogPage> {
  const chunks = await read.query<LogRow>(
    "SELECT sequence, lines FROM logs WHERE executionId = :executionId AND sequence > :after ORDER BY sequence LIMIT 20",
    { executionId, after },
  );
  return { lines: chunks.flatMap(({ lines }) => linesOfChunk(lines)), next: chunks.at(-1)?.sequence ?? after };
}

export async function* wholeLog(read: Reader, executionId: string): AsyncGenerator<LogLine> {
  let page = await readLog(read, executionId);
  while (page.lines.length > 0) {
    yield* page.lines;
    page = await readLog(read, executionId, page.next);
  }
}
