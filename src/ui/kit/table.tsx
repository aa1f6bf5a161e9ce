import type { ReactNode } from "react";

export interface Column<Row> {
  title: string;
  cell(row: Row): ReactNode;
  /** In place of the title, which is then only read aloud. Null shows nothing. */
  head?: ReactNode;
  /** `minor` is left out on a phone, `wide` takes the spare room, and `end` is set to the right. */
  className?: string;
}

export interface TableProps<Row> {
  rows: Row[];
  keyOf(row: NoInfer<Row>): string;
  columns: (Column<Row> | false)[];
  empty?: ReactNode;
}

export function Table<Row>({ rows, keyOf, columns, empty }: TableProps<Row>): ReactNode {
  if (rows.length === 0) return empty;
  const shown = columns.filter((column) => column !== false);
  return (
    <div className="table">
      <table>
        <thead>
          <tr>
            {shown.map(({ title, head, className }) => (
              <th key={title} scope="col" className={className}>
                <span className={head === undefined ? undefined : "unseen"}>{title}</span>
                {head}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {shown.map(({ title, cell, className }) => (
                <td key={title} className={className}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
