import type Sqlite from "better-sqlite3";
import { type Parameters, replaceParameters } from "../dialect.ts";
import type { SqlValue } from "../table.ts";

export interface Prepared {
  statement: Sqlite.Statement<SqlValue[]>;
  /** Of its `:name` parameters. Binding by position is several times faster than by name. */
  names: string[];
  /** Of its result. */
  columns: string[];
}

const MAX_PREPARED = 500;

/** A connection's prepared statements. */
export class Statements {
  private readonly prepared = new Map<string, Prepared>();

  constructor(private readonly database: Sqlite.Database) {}

  /** `key` is the statement itself, or stands for one that is too long to write out for each use. */
  get(key: string, write?: () => string): Prepared {
    const known = this.prepared.get(key);
    if (known) return known;
    if (this.prepared.size >= MAX_PREPARED) this.prepared.clear();
    const fresh = this.prepare(write?.() ?? key);
    this.prepared.set(key, fresh);
    return fresh;
  }

  private prepare(sql: string): Prepared {
    const names: string[] = [];
    const positional = replaceParameters(sql, (name) => {
      names.push(name);
      return "?";
    });
    const statement = this.database.prepare<SqlValue[]>(positional);
    if (!statement.reader) return { statement, names, columns: [] };
    // The driver takes longer to make a row into an object than SQLite takes to find it.
    statement.raw();
    return { statement, names, columns: statement.columns().map(({ name }) => name) };
  }
}

/** Adds a row's values to those of a statement. */
export function bind(names: string[], row: object, values: SqlValue[] = []): SqlValue[] {
  for (const name of names) {
    const value = (row as Parameters)[name] ?? null;
    // Half a surrogate pair would be written as bytes that are not UTF-8.
    values.push(typeof value === "string" ? value.toWellFormed() : value);
  }
  return values;
}
