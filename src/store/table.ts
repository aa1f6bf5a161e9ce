export type SqlValue = string | number | null;

/** A trailing `?` allows null. Integers are 64 bits wide. */
export type ColumnType = "text" | "text?" | "integer" | "integer?";

type ColumnTypeOf<Value> = null extends Value
  ? NonNullable<Value> extends string
    ? "text?"
    : "integer?"
  : Value extends string
    ? "text"
    : "integer";

export interface Index {
  name: string;
  columns: string[];
  /** A query uses a partial index only if it repeats this condition word for word. */
  where?: string;
}

/** A table as data, from which each dialect writes its own statements. */
export interface Table<Row = unknown, Key extends keyof Row = keyof Row> {
  name: string;
  columns: { [Column in keyof Row]: ColumnTypeOf<Row[Column]> };
  key: Key[];
  indexes?: Index[];
  /** Rows are small, so a dialect may keep them inside the key's index. */
  narrow?: boolean;
}

/** A table whose row type does not matter. */
export interface AnyTable extends Pick<Table, "name" | "indexes" | "narrow"> {
  columns: Record<string, ColumnType>;
  key: string[];
}

export interface DdlDialect {
  types: Record<"text" | "integer", string>;
  tableOptions(table: AnyTable): string;
}

export function createStatements(table: AnyTable, { types, tableOptions }: DdlDialect): string[] {
  const columns = Object.entries(table.columns).map(([name, type]) => {
    const sqlType = type.startsWith("text") ? types.text : types.integer;
    return `${name} ${sqlType}${type.endsWith("?") ? "" : " NOT NULL"}`;
  });
  const indexes = (table.indexes ?? []).map(({ name, columns, where }) => {
    const condition = where ? ` WHERE ${where}` : "";
    return `CREATE INDEX ${table.name}_${name} ON ${table.name} (${columns.join(", ")})${condition}`;
  });
  const body = `${columns.join(", ")}, PRIMARY KEY (${table.key.join(", ")})`;
  return [`CREATE TABLE ${table.name} (${body}) ${tableOptions(table)}`, ...indexes];
}
