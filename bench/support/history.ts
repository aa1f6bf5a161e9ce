// Writes a month of finished executions straight into a store, far quicker than running them.
import pg from "pg";
import { newId } from "../../src/model/ids.ts";
import type { Parameters, Transaction } from "../../src/store/dialect.ts";
import { executionLabels, labelRows } from "../../src/store/labels.ts";
import { insertRows, quoteNames } from "../../src/store/postgres/statements.ts";
import { type EventRow, type ExecutionRow, events, executions } from "../../src/store/schema.ts";
import { connect } from "../../src/store/sqlite/connection.ts";
import { sqliteTransaction } from "../../src/store/sqlite/transaction.ts";
import type { AnyTable } from "../../src/store/table.ts";
import { endedOf, tally } from "../../src/store/tallies.ts";

export const HISTORY_FLOWS: string[] = Array.from({ length: 20 }, (_, index) => `flow${index}`);

const SPAN_MS = 29 * 86_400_000;
const AT_ONCE = 10_000;

/** About one execution in fifty fails, one in four has labels, and one event in fifty is filtered out. */
export async function writeHistory(count: number, data: string, database?: string): Promise<void> {
  if (database) return writeToPostgres(count, database);
  const connection = connect({ folder: data, role: "writer" });
  connection.database.exec("BEGIN");
  await insertAll(count, sqliteTransaction(connection.database));
  connection.database.exec("COMMIT");
  connection.close();
}

async function writeToPostgres(count: number, url: string): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  async function insert(table: AnyTable, rows: Parameters[], existing?: never): Promise<void> {
    const { text, values } = insertRows(table, rows, existing);
    if (rows.length > 0) await client.query(quoteNames(text), values);
  }
  await insertAll(count, { insert } as unknown as Transaction);
  // As autovacuum would have, over a month.
  await client.query("VACUUM ANALYZE");
  await client.end();
}

async function insertAll(count: number, transaction: Transaction): Promise<void> {
  const from = Date.now() - SPAN_MS;
  for (let first = 0; first < count; first += AT_ONCE) {
    const numbers = Array.from({ length: Math.min(AT_ONCE, count - first) }, (_, index) => first + index);
    const made = numbers.map((number) => rowsOf(number, Math.floor(from + (number * SPAN_MS) / count)));
    const rows = made.map(({ execution }) => execution);
    await transaction.insert(executions, rows);
    await transaction.insert(executionLabels, labelRows(rows));
    await transaction.insert(
      events,
      made.flatMap((each) => each.events),
    );
    await tally(transaction, "bench", rows.map(endedOf));
  }
}

type Finished = ExecutionRow & { state: "SUCCESS" | "FAILED"; endedAt: number };

function rowsOf(number: number, time: number): { execution: Finished; events: EventRow[] } {
  const [eventId, id] = [newId(time), newId(time)];
  const common = { flow: `bench/${HISTORY_FLOWS[number % HISTORY_FLOWS.length]}`, revision: 1, triggerId: "hook" };
  const state = number % 49 === 0 ? "FAILED" : "SUCCESS";
  const attempt = { state, startedAt: time, endedAt: time + 5 };
  const taskRun = {
    id: `${id}-say`,
    taskId: "say",
    order: 0,
    ...attempt,
    attempts: [attempt],
    outputs: { value: "ok" },
  };
  const labels = { team: "data", order: String(number) };
  const data = JSON.stringify({
    headers: {},
    parameters: {},
    rawBody: JSON.stringify({ order: number, note: "-".repeat(200) }),
  });
  const event: EventRow = {
    ...common,
    id: eventId,
    receivedAt: time,
    outcome: "STARTED",
    reason: null,
    executionId: id,
    subject: null,
    origin: null,
    data,
  };
  const filtered: EventRow[] =
    number % 51 === 0 ? [{ ...event, id: newId(time), outcome: "FILTERED", executionId: null }] : [];
  return {
    execution: {
      ...common,
      ...attempt,
      id,
      eventId,
      state,
      createdAt: time,
      brief: null,
      particulars: number % 4 === 0 ? JSON.stringify({ labels }) : null,
      outputs: null,
      lastEntries: JSON.stringify({ "task:say": taskRun }),
    },
    events: [event, ...filtered],
  };
}
