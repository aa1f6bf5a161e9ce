// Turns the store's SQL into PostgreSQL's. A set of rows travels as one array per column, so a statement's text is
// the same for any number of rows.
import { conflictClause, type OnConflict, type Parameters, replaceParameters } from "../dialect.ts";
import type { AnyTable, SqlValue } from "../table.ts";
import { numberArray, textArray, toStoredText } from "./values.ts";

export interface Statement {
  text: string;
  values: (SqlValue | Buffer)[];
}

/** PostgreSQL folds bare names to lower case. This quotes those in camelCase, and leaves string literals alone. */
export function quoteNames(sql: string): string {
  return sql.replace(/'[^']*'|"[^"]*"|\b([a-z][a-z\d_]*[A-Z]\w*)/g, (match, name) => (name ? `"${name}"` : match));
}

function typeOf(value: string | number): string {
  if (typeof value === "string") return "text";
  return Number.isInteger(value) ? "bigint" : "float8";
}

export function once(sql: string, parameters: Parameters = {}): Statement {
  const values: SqlValue[] = [];
  const text = replaceParameters(sql, (name) => {
    const value = parameters[name] ?? null;
    // A bare NULL takes whatever type its place needs.
    if (value === null) return "NULL";
    const position = values.push(typeof value === "string" ? toStoredText(value) : value);
    return `$${position}::${typeOf(value)}`;
  });
  return { text, values };
}

/** The arrays of one statement, which it reads as the rows of `given`. */
class GivenRows {
  readonly values: Buffer[] = [];
  private readonly arrays: string[] = [];
  private readonly references = new Map<string, string>();

  constructor(private readonly rows: Parameters[]) {}

  /** An expression for the current row's value of `name`. */
  reference(name: string): string {
    return this.references.getOrInsertComputed(name, () => this.add(name));
  }

  /** For the FROM clause. Ask for it after every reference. */
  source(): string {
    const columns = this.arrays.map((_, index) => `_${index + 1}`);
    return `unnest(${this.arrays.join(", ")}) WITH ORDINALITY AS given (${columns.join(", ")}, _position)`;
  }

  private add(name: string): string {
    const column = this.rows.map((row) => row[name] ?? null);
    const sample = column.find((value) => value !== null);
    if (sample === undefined) return "NULL";
    const isText = typeof sample === "string";
    const position = this.values.push(isText ? textArray(column) : numberArray(column));
    this.arrays.push(isText ? `$${position}::text[]` : `$${position}::float8[]::bigint[]`);
    return `given._${position}`;
  }
}

export function selectEach(sql: string, parameterSets: Parameters[]): Statement {
  const given = new GivenRows(parameterSets);
  const select = replaceParameters(sql, (name) => given.reference(name));
  // OFFSET keeps the planner from merging the SELECT into a join, so it runs once for each set, in order.
  const each = `LATERAL (SELECT * FROM (${select}) AS one OFFSET 0) AS found`;
  return { text: `SELECT found.* FROM ${given.source()}, ${each} ORDER BY given._position`, values: given.values };
}

export function insertRows(table: AnyTable, rows: Parameters[], existing?: OnConflict<Parameters>): Statement {
  const given = new GivenRows(rows);
  const columns = Object.keys(table.columns);
  const values = columns.map((column) => given.reference(column));
  const select = `SELECT ${values.join(", ")} FROM ${given.source()}`;
  const text = `INSERT INTO ${table.name} (${columns.join(", ")}) ${select}${conflictClause(table, existing)}`;
  return { text, values: given.values };
}

export function updateRows(table: AnyTable, columns: readonly string[], rows: Parameters[]): Statement {
  // Of two changes to one row the later wins, as when they are made one by one.
  const latest = new Map(rows.map((row) => [table.key.map((column) => row[column]).join("\0"), row]));
  const given = new GivenRows([...latest.values()]);
  const assignments = columns.map((column) => `${column} = ${given.reference(column)}`);
  const condition = matching(table.key, given);
  const text = `UPDATE ${table.name} SET ${assignments.join(", ")} FROM ${given.source()} WHERE ${condition}`;
  return { text, values: given.values };
}

export function deleteRows(table: AnyTable, by: readonly string[], keys: Parameters[]): Statement {
  const given = new GivenRows(keys);
  const condition = matching(by, given);
  return { text: `DELETE FROM ${table.name} USING ${given.source()} WHERE ${condition}`, values: given.values };
}

// With a plain `=`, a planner that last saw the table empty would walk all of it for each statement, however large it
// has grown since. This form leaves it only one way: a look-up in the index for each row.
function matching(columns: readonly string[], given: GivenRows): string {
  return columns.map((column) => `${column} = ANY (ARRAY[${given.reference(column)}])`).join(" AND ");
}
