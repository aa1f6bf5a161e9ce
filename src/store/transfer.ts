// Moving a whole store out and in. It is written over the table list, so a new table needs no line here.
import { TriplineError } from "../model/problem.ts";
import { applyBatch } from "./batch.ts";
import type { Parameters, Reader, Transaction } from "./dialect.ts";
import { firstWithin } from "./pages.ts";
import type { Change } from "./rules/index.ts";
import type { AnyTable } from "./table.ts";

/** The store as it was at one moment. It holds up no writer. */
export interface Snapshot {
  read: Reader;
  close(): Promise<void>;
}

/** An empty store that takes the place of the present one on `commit`. No service can start on it meanwhile. */
export interface Replacement {
  transaction: Transaction;
  commit(): Promise<void>;
  /** Without a commit, it leaves the store as it was. */
  close(): Promise<void>;
}

const PAGE_ROWS = 2000;
const PAGE_BYTES = 2 * 1024 * 1024;

export function nothingToBackUp(where: string): TriplineError {
  return new TriplineError("backup.no-store", {
    kind: "not-found",
    problem: `${where} holds no Tripline store.`,
    fix: "Give the same --data or --database as the service has.",
  });
}

export function alreadyHoldsData(where: string): TriplineError {
  return new TriplineError("restore.has-data", {
    kind: "conflict",
    problem: `${where} already holds Tripline's data. Nothing was changed.`,
    fix: "Restore to another place, or add --force to replace what is there.",
  });
}

/** All of a table in the order of its key, a few megabytes at a time. */
export async function* pagesOf(read: Reader, table: AnyTable): AsyncGenerator<Parameters[]> {
  const key = table.key.join(", ");
  const texts = Object.entries(table.columns).filter(([, type]) => type.startsWith("text"));
  const size = ["0", ...texts.map(([column]) => `coalesce(octet_length(${column}), 0)`)].join(" + ");
  let last: Parameters | undefined;

  for (;;) {
    const after = last ? `WHERE (${key}) > (${table.key.map((column) => `:${column}`).join(", ")})` : "";
    const rest = `FROM ${table.name} ${after} ORDER BY ${key} LIMIT :mostRows`;
    // One row may hold a whole request body, so sizes come first. Neither database reads a text to tell its length.
    const sizes = await read.query<{ size: number }>(`SELECT ${size} AS size ${rest}`, {
      ...last,
      mostRows: PAGE_ROWS,
    });
    if (sizes.length === 0) return;
    const rows = await read.query<Parameters>(`SELECT * ${rest}`, {
      ...last,
      mostRows: firstWithin(sizes, PAGE_BYTES).length,
    });
    last = rows.at(-1);
    yield rows;
  }
}

/** Has the nodes that ran when the snapshot was taken leave in good order, so that no job is blamed for a crash. */
export async function releaseNodes(transaction: Transaction, now: number): Promise<void> {
  for (const { id } of await transaction.query<{ id: string }>("SELECT id FROM nodes")) {
    await applyBatch(transaction, { now, node: id, commits: [{ change: { kind: "leave" } }] });
  }
}

export async function applyChanges(transaction: Transaction, now: number, changes: Change[]): Promise<void> {
  await applyBatch(transaction, { now, node: "", commits: changes.map((change) => ({ change })) });
}
