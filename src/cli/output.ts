// Everything that commands print goes through here, so that nothing in users' data can act on the terminal.
import { toJson } from "../model/json.ts";
import { inert } from "../model/terminal.ts";

export function print(text = ""): void {
  process.stdout.write(`${inert(text)}\n`);
}

/** For what is no part of the result, and so must stay out of a pipe. */
export function remark(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}

/** One line of JSON, with long integers exact. */
export function printJson(value: unknown): void {
  print(toJson(value));
}

/** Prints JSON for `--json`, and otherwise leaves it to `forPeople`. */
export function show<T>(options: { json?: boolean }, value: T, forPeople: (value: T) => void): void {
  if (options.json) printJson(value);
  else forPeople(value);
}

export type Cell = string | number | boolean | null | undefined;

const oneLine = (cell: Cell): string => inert(String(cell ?? "")).replace(/[\t\n]+/g, " ");

function printAligned(lines: string[][]): void {
  const widths: number[] = [];
  for (const line of lines) {
    for (const [column, { length }] of line.entries()) widths[column] = Math.max(widths[column] ?? 0, length);
  }
  const padded = (line: string[]): string => line.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  ");
  print(lines.map((line) => padded(line).trimEnd()).join("\n"));
}

/** `columns` are by their headings. One that is empty in every row is left out. */
export function printTable<Row>(
  rows: readonly Row[],
  columns: Record<string, (row: Row) => Cell>,
  whenEmpty = "None.",
): void {
  if (rows.length === 0) {
    remark(whenEmpty);
    return;
  }
  const used = Object.entries(columns).filter(([, cellOf]) => rows.some((row) => oneLine(cellOf(row)) !== ""));
  const cells = rows.map((row) => used.map(([, cellOf]) => oneLine(cellOf(row))));
  printAligned([used.map(([heading]) => heading), ...cells]);
}

/** For rows that come one by one, and so cannot be aligned. */
export function printRow<Row>(row: Row, columns: Record<string, (row: Row) => Cell>): void {
  printAligned([Object.values(columns).map((cellOf) => oneLine(cellOf(row)))]);
}

/** Names beside their values. One with no value is left out. */
export function printFields(fields: Record<string, Cell>): void {
  const lines = Object.entries(fields).map(([name, cell]) => [name, oneLine(cell)]);
  printAligned(lines.filter(([, text]) => text !== ""));
}

/** An ISO time to the second. */
export function shortTime(time: string | null | undefined): string | undefined {
  return time?.replace(/\.\d+/, "");
}
