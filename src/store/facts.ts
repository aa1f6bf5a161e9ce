import type { Reader } from "./dialect.ts";
import type { Table } from "./table.ts";
import type { Work } from "./work.ts";

/** What the nodes of a store must agree on. */
interface FactRow {
  name: "installationId" | "keySample";
  value: string;
}

export const facts: Table<FactRow, "name"> = {
  name: "facts",
  key: ["name"],
  columns: { name: "text", value: "text" },
};

export interface NoteFact extends FactRow {
  kind: "noteFact";
  existing: "keep" | "replace";
}

export async function noteFact(changes: NoteFact[], { transaction }: Work): Promise<undefined> {
  for (const { name, value, existing } of changes) await transaction.insert(facts, [{ name, value }], existing);
}

export async function readFact(read: Reader, name: FactRow["name"]): Promise<string | undefined> {
  const [row] = await read.query<FactRow>("SELECT value FROM facts WHERE name = :name", { name });
  return row?.value;
}
