import type { Labels, Particulars } from "../model/execution.ts";
import { storableKey } from "../model/storable-key.ts";
import type { ExecutionRow } from "./schema.ts";
import type { Table } from "./table.ts";

export interface LabelRow {
  label: string;
  /** The execution's. */
  id: string;
}

/** Finds executions by label. One with no labels pays nothing for it. */
export const executionLabels: Table<LabelRow, "label" | "id"> = {
  name: "execution_labels",
  key: ["label", "id"],
  narrow: true,
  columns: { label: "text", id: "text" },
};

export function labelKeys(labels: Labels | undefined): string[] {
  return Object.entries(labels ?? {}).map((label) => storableKey(JSON.stringify(label)));
}

export function labelRows(executions: Pick<ExecutionRow, "id" | "particulars">[]): LabelRow[] {
  const rows: LabelRow[] = [];
  for (const { id, particulars } of executions) {
    if (!particulars?.includes('"labels":{"')) continue;
    const { labels }: Particulars = JSON.parse(particulars);
    for (const label of labelKeys(labels)) rows.push({ label, id });
  }
  return rows;
}
