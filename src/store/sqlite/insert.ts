import { conflictClause, type OnConflict, type Parameters } from "../dialect.ts";
import type { AnyTable } from "../table.ts";
import { bind, type Statements } from "./statements.ts";

/** A few sizes cover any number of rows, so that few statements need preparing. */
const ROWS_AT_ONCE = [32, 16, 8, 4, 2, 1];

interface Shape {
  /** The columns in which all rows agree. */
  shared: string[];
  own: string[];
  conflict: string;
}

/**
 * Handing a value to SQLite costs more than storing it, and the rows of a batch are much alike. So a statement takes
 * several rows, and what they share only once.
 */
export function insertRows(
  statements: Statements,
  table: AnyTable,
  rows: Parameters[],
  existing?: OnConflict<Parameters>,
): void {
  const [first] = rows;
  if (!first) return;
  const shape: Shape = { shared: [], own: [], conflict: conflictClause(table, existing) };
  for (const column of Object.keys(table.columns)) {
    const isShared = !table.key.includes(column) && isSameInAll(rows, column);
    (isShared ? shape.shared : shape.own).push(column);
  }
  const key = `${table.name} ${shape.own} ${shape.conflict}`;

  let done = 0;
  for (const count of ROWS_AT_ONCE) {
    for (; done + count <= rows.length; done += count) {
      const values = bind(shape.shared, first);
      for (const row of rows.slice(done, done + count)) bind(shape.own, row, values);
      const { statement } = statements.get(`${key} ${count}`, () => insertSql(table, shape, count));
      statement.run(...values);
    }
  }
}

/** Whether there are several rows, which all have the same value in this column. */
function isSameInAll(rows: Parameters[], column: string): boolean {
  const value = rows[0]?.[column];
  return rows.length > 1 && rows.every((row) => row[column] === value);
}

function insertSql(table: AnyTable, { shared, own, conflict }: Shape, count: number): string {
  const row = `(${own.map(() => "?")})`;
  // WHERE keeps ON CONFLICT from being read as part of a join.
  const select = `SELECT ${[...shared.map(() => "?"), "*"]} FROM (VALUES ${Array(count).fill(row)}) WHERE true`;
  // A failure ends the whole transaction, so OR FAIL spares SQLite a journal for undoing this statement alone.
  return `INSERT OR FAIL INTO ${table.name} (${[...shared, ...own]}) ${select}${conflict}`;
}
