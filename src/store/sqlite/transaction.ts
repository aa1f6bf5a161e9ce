import type Sqlite from "better-sqlite3";
import type { OnConflict, Parameters, Transaction } from "../dialect.ts";
import type { AnyTable, SqlValue } from "../table.ts";
import { insertRows } from "./insert.ts";
import { bind, Statements } from "./statements.ts";

const RECLAIMED_PAGES = 500;

const matching = (columns: readonly PropertyKey[], separator: string): string =>
  columns.map((column) => `${String(column)} = :${String(column)}`).join(separator);

function rowOf(columns: string[], values: SqlValue[]): Parameters {
  const row: Parameters = {};
  for (let index = 0; index < columns.length; index++) row[columns[index] as string] = values[index] as SqlValue;
  return row;
}

/** SQLite is in the same process, so a set of rows is simply a loop over a prepared statement. */
export function sqliteTransaction(database: Sqlite.Database): Transaction {
  const statements = new Statements(database);

  function select<Row>(rows: object[], sql: () => string): Row[] {
    if (rows.length === 0) return [];
    const { statement, names, columns } = statements.get(sql());
    const found: Row[] = [];
    for (const row of rows) {
      const matches = statement.all(...bind(names, row)) as SqlValue[][];
      for (const values of matches) found.push(rowOf(columns, values) as Row);
    }
    return found;
  }

  function run(rows: object[], sql: () => string): number {
    if (rows.length === 0) return 0;
    const { statement, names } = statements.get(sql());
    let changes = 0;
    for (const row of rows) changes += statement.run(...bind(names, row)).changes;
    return changes;
  }

  return {
    skipLocked: "",
    databaseNow: "CAST(unixepoch('subsec') * 1000 AS INTEGER)",

    // There is one writer, so it already has every lock.
    lockFlows: async () => {},
    query: async (sql, parameters = {}) => select([parameters], () => sql),
    queryEach: async (sql, parameterSets) => select(parameterSets, () => sql),
    execute: async (sql, parameters = {}) => run([parameters], () => sql),
    find: async (table, keys) =>
      select(keys, () => `SELECT * FROM ${table.name} WHERE ${matching(table.key, " AND ")}`),

    async insert(table, rows, existing) {
      insertRows(statements, table as AnyTable, rows as Parameters[], existing as OnConflict<Parameters>);
    },

    async update(table, columns, rows) {
      run(rows, () => `UPDATE ${table.name} SET ${matching(columns, ", ")} WHERE ${matching(table.key, " AND ")}`);
    },

    async remove(table, keys, by) {
      run(keys, () => `DELETE FROM ${table.name} WHERE ${matching(by ?? table.key, " AND ")}`);
    },

    async reclaimSpace() {
      const pages = (name: string): number => database.pragma(name, { simple: true }) as number;
      // Free pages are reused, so giving them back pays only when many lie idle.
      if (pages("freelist_count") <= Math.max(pages("page_count") / 4, RECLAIMED_PAGES)) return false;
      database.pragma(`incremental_vacuum(${RECLAIMED_PAGES})`);
      return true;
    },
  };
}
