// All that is known of one run, in a SQLite file of its own. A run that fails keeps the file, to be queried.
import Sqlite from "better-sqlite3";

/** `source` is also the id of the flow that it feeds, and `event` names an event within its source. */
const SCHEMA = `
  -- What the senders did. 'certain' is 0 where the source may or may not hold the event.
  CREATE TABLE sent (source, event, text, outcome, certain);
  CREATE TABLE answers (source, event, status, execution, retryAfter);

  -- What the sink heard. It answers each call with the call's number, which the next task brings back as 'receipt'.
  CREATE TABLE calls (number INTEGER PRIMARY KEY, source, event, task, execution, taskRun, revision, edition, text,
                      receipt, node, at);

  -- What the API said. Only an event that was left out is read whole, and so has an 'event'.
  CREATE TABLE executions (id, source, revision, state, eventId);
  CREATE TABLE events (id, source, outcome, reason, execution, event);
  CREATE TABLE revisions (source, revision, edition);
  CREATE TABLE healths (source, expected, health, lastSuccess, lastError);

  -- What was done to the service, and what went wrong that no fault explains.
  CREATE TABLE faults (kind, node, at, until);
  CREATE TABLE mishaps (what, detail);`;

type Table = "sent" | "answers" | "calls" | "executions" | "events" | "revisions" | "healths" | "faults" | "mishaps";
type Row = Record<string, string | number | null | undefined>;

export class Records {
  readonly database: Sqlite.Database;
  private readonly inserts = new Map<Table, { columns: string[]; statement: Sqlite.Statement }>();

  constructor(file: string) {
    this.database = new Sqlite(file);
    // One transaction for the whole run keeps a row down to microseconds.
    this.database.exec(`PRAGMA journal_mode = MEMORY; PRAGMA synchronous = OFF; ${SCHEMA}; BEGIN`);
  }

  /** Gives the row's number. */
  add(table: Table, row: Row): number {
    const { columns, statement } = this.inserts.get(table) ?? this.prepare(table);
    return Number(statement.run(columns.map((column) => row[column] ?? null)).lastInsertRowid);
  }

  query<Result>(sql: string): Result[] {
    return this.database.prepare(sql).all() as Result[];
  }

  [Symbol.dispose](): void {
    this.database.exec("COMMIT").close();
  }

  private prepare(table: Table) {
    const columns = this.query<{ name: string }>(`PRAGMA table_info(${table})`).map(({ name }) => name);
    const statement = this.database.prepare(`INSERT INTO ${table} VALUES (${columns.map(() => "?")})`);
    this.inserts.set(table, { columns, statement });
    return { columns, statement };
  }
}
