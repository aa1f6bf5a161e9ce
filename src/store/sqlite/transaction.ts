import type Sqlite from "better-sqlite3";
import { conflictClause, type OnConflict, type Parameters, replaceParameters, type Transaction } from "../dialect.ts";
import type { AnyTable, SqlValue } from "../table.ts";

interface Prepared {
  statement: Sqlite.Statement<SqlValue[]>;
  /** Binding by position is several times faster than by name. */
  names: string[];
  columns: string[];
}

const MAX_PREPARED = 500;
const RECLAIMED_PAGES = 500;

const matching = (columns: readonly PropertyKey[], separator: string): string =>
  columns.map((column) => `${String(column)} = :${String(column)}`).join(separator);

// Half a surrogate pair would be written as bytes that are not UTF-8.
const valuesOf = (names: string[], row: object): SqlValue[] =>
  names.map((name) => {
    const value = (row as Parameters)[name] ?? null;
    return typeof value === "string" ? value.toWellFormed() : value;
  });

function rowOf(columns: string[], values: SqlValue[]): Parameters {
  const row: Parameters = {};
  for (let index = 0; index < columns.length; index++) row[columns[index] as string] = values[index] as SqlValue;
  return row;
}

/** SQLite is in the same process, so a set of rows is simply a loop over a prepared statement. */
export function sqliteTransaction(database: Sqlite.Database): Transaction {
  const prepared = new Map<string, Prepared>();

  function prepare(sql: string): Prepared {
    const known = prepared.get(sql);
    if (known) return known;
    if (prepared.size >= MAX_PREPARED) prepared.clear();
    const names: string[] = [];
    const positional = replaceParameters(sql, (name) => {
      names.push(name);
      return "?";
    });
    const statement = database.prepare<SqlValue[]>(positional);
    // The driver takes longer to make a row into an object than SQLite takes to find it.
    const columns = statement.reader
      ? statement
          .raw()
          .columns()
          .map(({ name }) => name)
      : [];
    const fresh = { statement, names, columns };
    prepared.set(sql, fresh);
    return fresh;
  }

  function select<Row>(rows: object[], sql: () => string): Row[] {
    if (rows.length === 0) return [];
    const { statement, names, columns } = prepare(sql());
    const found: Row[] = [];
    for (const row of rows) {
      for (const values of statement.all(...valuesOf(names, row)))
        found.push(rowOf(columns, values as SqlValue[]) as Row);
    }
    return found;
  }

  function run(rows: object[], sql: () => string): number {
    if (rows.length === 0) return 0;
    const { statement, names } = prepare(sql());
    let changes = 0;
    for (const row of rows) changes += statement.run(...valuesOf(names, row)).changes;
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
      run(rows as object[], () => {
        const columns = Object.keys(table.columns);
        const values = columns.map((column) => `:${column}`);
        const conflict = conflictClause(table as AnyTable, existing as OnConflict<Parameters>);
        return `INSERT INTO ${table.name} (${columns.join(", ")}) VALUES (${values.join(", ")})${conflict}`;
      });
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
