import type { Table } from "../table.ts";
import type { Work } from "../work.ts";

/** Who changed what. */
export interface AuditRow {
  id: string;
  caller: string;
  operation: string;
  subject: string;
  /** Null while the change is being made, and for ever if the service stopped meanwhile. */
  confirmedAt: number | null;
}

export const audit: Table<AuditRow, "id"> = {
  name: "audit",
  key: ["id"],
  columns: { id: "text", caller: "text", operation: "text", subject: "text", confirmedAt: "integer?" },
};

export interface RecordChange extends AuditRow {
  kind: "recordChange";
}

export async function recordChange(changes: RecordChange[], { transaction }: Work): Promise<undefined> {
  await transaction.insert(audit, changes, "replace");
}

/** For a request that was refused, and so changed nothing. */
export interface WithdrawRecord {
  kind: "withdrawRecord";
  id: string;
}

export async function withdrawRecord(changes: WithdrawRecord[], { transaction }: Work): Promise<undefined> {
  await transaction.remove(audit, changes);
}
