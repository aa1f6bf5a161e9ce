import type { OnConflict, Parameters, Transaction } from "../dialect.ts";
import type { AnyTable } from "../table.ts";
import { DATABASE_NOW } from "./clock.ts";
import { lockFlows } from "./locks.ts";
import { postgresReader } from "./reader.ts";
import type { Session } from "./session.ts";
import { deleteRows, insertRows, once, updateRows } from "./statements.ts";

/** Writes are sent without waiting for their answers, so only the reads and the COMMIT cost a round trip. */
export function postgresTransaction(session: Session): Transaction {
  const reader = postgresReader((statement) => session.ask(statement));

  return {
    ...reader,
    skipLocked: "FOR UPDATE SKIP LOCKED",
    databaseNow: DATABASE_NOW,

    execute: async (sql, parameters) => (await session.ask(once(sql, parameters))).rowCount ?? 0,

    async lockFlows(flows) {
      if (flows.length > 0) session.tell(lockFlows(flows));
    },

    find(table, keys, lock) {
      const condition = table.key.map((column) => `${String(column)} = :${String(column)}`).join(" AND ");
      const sql = `SELECT * FROM ${table.name} WHERE ${condition}${lock ? " FOR UPDATE" : ""}`;
      return reader.queryEach(sql, keys as Parameters[]);
    },

    async insert(table, rows, existing) {
      if (rows.length === 0) return;
      session.tell(insertRows(table as AnyTable, rows as Parameters[], existing as OnConflict<Parameters>));
    },

    async update(table, columns, rows) {
      if (rows.length === 0) return;
      session.tell(updateRows(table as AnyTable, columns as readonly string[], rows as Parameters[]));
    },

    async remove(table, keys, by) {
      if (keys.length === 0) return;
      session.tell(deleteRows(table as AnyTable, (by ?? table.key) as string[], keys as Parameters[]));
    },

    // Vacuuming does that.
    reclaimSpace: async () => false,
  };
}
