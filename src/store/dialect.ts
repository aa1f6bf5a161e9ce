import type { Clock } from "../model/clock.ts";
import type { Batch, BatchOutcome } from "./batch.ts";
import type { AnyTable, SqlValue, Table } from "./table.ts";

export type Parameters = Record<string, SqlValue>;

/**
 * SQL here is what SQLite and PostgreSQL share: keywords in capitals, columns in camelCase, values as `:name`.
 * Text compares by its UTF-8 bytes on both.
 */
export interface Reader {
  query<Row>(sql: string, parameters?: Parameters): Promise<Row[]>;
  /** Runs a SELECT for each set of parameters, in one round trip, and joins the results in that order. */
  queryEach<Row>(sql: string, parameterSets: Parameters[]): Promise<Row[]>;
}

/** Each method takes a set of rows, and costs no more round trips for many than for one, and none for none. */
export interface Transaction extends Reader {
  /** Ends a SELECT that takes rows for this transaction and passes over those that another has taken. */
  readonly skipLocked: string;
  /** The database's clock in epoch milliseconds, as an SQL expression. */
  readonly databaseNow: string;

  /** Keeps other nodes' commits to these flows waiting until this one ends. */
  lockFlows(flows: string[]): Promise<void>;
  /** Rows by key. With `lock`, nobody else changes them before this transaction ends. */
  find<Row, Key extends keyof Row>(table: Table<Row, Key>, keys: Pick<Row, Key>[], lock?: "lock"): Promise<Row[]>;
  /** No two rows may have the same key. `existing` says what to do when the table already has it. */
  insert<Row, Key extends keyof Row>(table: Table<Row, Key>, rows: Row[], existing?: OnConflict<Row>): Promise<void>;
  update<Row, Key extends keyof Row, Column extends keyof Row>(
    table: Table<Row, Key>,
    columns: readonly Column[],
    rows: Pick<Row, Key | Column>[],
  ): Promise<void>;
  /** Deletes by the table's key, or by the columns of `by` if given. */
  remove<Row, Key extends keyof Row, By extends keyof Row = Key>(
    table: Table<Row, Key>,
    keys: Pick<Row, NoInfer<By>>[],
    by?: readonly By[],
  ): Promise<void>;
  /** Runs one statement and gives the number of rows that it changed. */
  execute(sql: string, parameters?: Parameters): Promise<number>;
  /** Gives some free pages back to the file system, where the database does not see to that. Says whether it did. */
  reclaimSpace(): Promise<boolean>;
}

/** Keep the stored row, replace it, or add these columns to its own. */
export type OnConflict<Row> = "keep" | "replace" | { add: (keyof Row)[] };

export function conflictClause(table: AnyTable, existing: OnConflict<Parameters> | undefined): string {
  if (!existing) return "";
  if (existing === "keep") return " ON CONFLICT DO NOTHING";
  const assignments =
    existing === "replace"
      ? Object.keys(table.columns)
          .filter((column) => !table.key.includes(column))
          .map((column) => `${column} = excluded.${column}`)
      : existing.add.map((column) => `${column} = ${table.name}.${column} + excluded.${column}`);
  return ` ON CONFLICT (${table.key.join(", ")}) DO UPDATE SET ${assignments.join(", ")}`;
}

/** Replaces each `:name` in a statement. */
export function replaceParameters(sql: string, placeholder: (name: string) => string): string {
  return sql.replace(/(?<![:\w']):([a-zA-Z]\w*)/g, (_match, name: string) => placeholder(name));
}

/** A database, as the store sees it. */
export interface Database {
  /** Whether other nodes may use it at the same time. */
  readonly shared: boolean;
  /** The time that those nodes agree on. */
  readonly clock?: Clock;
  /** How many batches it may be handed at once. It applies them in order. */
  readonly batchesInFlight: number;
  readonly read: Reader;
  /**
   * Runs `applyBatch` in one transaction and resolves once that is synced. If it rejects, nothing was stored:
   * the error is an `unavailable` TriplineError when the database is at fault, and any other when a change is. Only a
   * node that has lost its lease may be left in doubt, with the code `store.unanswered`.
   */
  commit(batch: Batch): Promise<BatchOutcome>;
  close(): Promise<void>;
}
