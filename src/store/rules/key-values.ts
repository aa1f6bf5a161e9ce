import type { Table } from "../table.ts";
import type { Work } from "../work.ts";

export interface KeyValueRow {
  namespace: string;
  key: string;
  /** JSON. */
  value: string;
  updatedAt: number;
  expiresAt: number | null;
  /** The task run or the person. */
  updatedBy: string;
}

export const keyValueTable: Table<KeyValueRow, "namespace" | "key"> = {
  name: "key_values",
  key: ["namespace", "key"],
  columns: {
    namespace: "text",
    key: "text",
    value: "text",
    updatedAt: "integer",
    expiresAt: "integer?",
    updatedBy: "text",
  },
  indexes: [{ name: "by_expiry", columns: ["expiresAt"], where: "expiresAt IS NOT NULL" }],
};

export interface ChangeKeyValue extends Pick<KeyValueRow, "namespace" | "key" | "updatedBy"> {
  kind: "changeKeyValue";
  /** Not a flow's key but the namespace, whose lock it takes. */
  flow: string;
  /** Null deletes. */
  value: string | null;
  ttl?: number;
  overwrite: boolean;
}

/** Gives false where the key exists and may not be overwritten. */
export async function changeKeyValue(changes: ChangeKeyValue[], { transaction, now }: Work): Promise<boolean[]> {
  const nameOf = ({ namespace, key }: Pick<KeyValueRow, "namespace" | "key">): string => `${namespace} ${key}`;
  const guarded = changes.filter(({ overwrite }) => !overwrite);
  const stored = (await transaction.find(keyValueTable, guarded)).filter(
    ({ expiresAt }) => (expiresAt ?? Infinity) > now,
  );
  const writers = new Map(stored.map((row): [string, string | undefined] => [nameOf(row), row.updatedBy]));
  const latest = new Map<string, ChangeKeyValue>();

  const results = changes.map((change) => {
    const writer = writers.get(nameOf(change));
    // A task that runs again after a crash must not stumble over its own write.
    if (!change.overwrite && writer !== undefined && writer !== change.updatedBy) return false;
    writers.set(nameOf(change), change.value === null ? undefined : change.updatedBy);
    latest.set(nameOf(change), change);
    return true;
  });

  const rows = [...latest.values()].flatMap(({ namespace, key, value, ttl, updatedBy }) => {
    const expiresAt = ttl === undefined ? null : Math.ceil(now + ttl);
    return value === null ? [] : [{ namespace, key, value, updatedAt: now, expiresAt, updatedBy }];
  });
  await transaction.insert(keyValueTable, rows, "replace");
  await transaction.remove(
    keyValueTable,
    [...latest.values()].filter(({ value }) => value === null),
  );
  return results;
}

export interface PurgeKeyValues {
  kind: "purgeKeyValues";
  flow: string;
  namespace: string;
  expiredOnly: boolean;
}

/** Gives how many keys it removed. */
export async function purgeKeyValues(changes: PurgeKeyValues[], { transaction, now }: Work): Promise<number[]> {
  const counts: number[] = [];
  for (const { namespace, expiredOnly } of changes) {
    const sql = `DELETE FROM key_values WHERE namespace = :namespace ${expiredOnly ? "AND expiresAt <= :now" : ""}`;
    counts.push(await transaction.execute(sql, { namespace, now }));
  }
  return counts;
}
