import type { Clock } from "../model/clock.ts";
import { parseJson, toJson } from "../model/json.ts";
import { isInNamespace, type KeyValues, KV_KEY } from "../model/key-value.ts";
import type { Value } from "../model/value.ts";
import type { Reader } from "./dialect.ts";
import type { Change, ResultOf } from "./rules/index.ts";
import type { KeyValueRow } from "./rules/key-values.ts";

const LIVE = "namespace = :namespace AND (expiresAt IS NULL OR expiresAt > :now)";

export type KeyValueListing = Omit<KeyValueRow, "value" | "namespace">;

type Lookup = [read: Reader, namespace: string, key: string, now: number];

async function findLive(column: "key" | "value", ...[read, namespace, key, now]: Lookup): Promise<string | undefined> {
  if (!KV_KEY.test(key) || !KV_KEY.test(namespace)) return undefined;
  const sql = `SELECT ${column} FROM key_values WHERE key = :key AND ${LIVE}`;
  const [row] = await read.query<KeyValueRow>(sql, { namespace, key, now });
  return row?.[column];
}

export async function readKeyValue(...lookup: Lookup): Promise<Value | undefined> {
  const json = await findLive("value", ...lookup);
  return json === undefined ? undefined : parseJson(json);
}

export function listKeyValues(read: Reader, namespace: string, now: number): Promise<KeyValueListing[]> {
  return read.query(`SELECT key, updatedAt, expiresAt, updatedBy FROM key_values WHERE ${LIVE} ORDER BY key`, {
    namespace,
    now,
  });
}

export interface KeyValueAccess {
  read: Reader;
  clock: Clock;
  /** The store, or a job whose fence is to guard the writes. */
  committer: { commit<C extends Change>(change: C): Promise<ResultOf<C>> };
  updatedBy: string;
}

export function keyValues({ read, clock, committer, updatedBy }: KeyValueAccess): KeyValues {
  const changeIn = (namespace: string) => ({ kind: "changeKeyValue", flow: namespace, namespace, updatedBy }) as const;
  return {
    get: (namespace, key) => readKeyValue(read, namespace, key, clock.now()),
    has: async (namespace, key) => (await findLive("key", read, namespace, key, clock.now())) !== undefined,
    keys: async (namespace) => (await listKeyValues(read, namespace, clock.now())).map(({ key }) => key),
    set: (write) => committer.commit({ ...write, ...changeIn(write.namespace), value: toJson(write.value) }),

    async delete(namespace, key) {
      await committer.commit({ ...changeIn(namespace), key, value: null, overwrite: true });
    },

    async purge({ namespaces, includeChildNamespaces, expiredOnly }) {
      const covers = (namespace: string) => (named: string) =>
        includeChildNamespaces ? isInNamespace(namespace, named) : namespace === named;
      let count = 0;
      for (const { namespace } of await read.query<{ namespace: string }>(
        "SELECT DISTINCT namespace FROM key_values",
      )) {
        if (namespaces && !namespaces.some(covers(namespace))) continue;
        count += await committer.commit({ kind: "purgeKeyValues", flow: namespace, namespace, expiredOnly });
      }
      return count;
    },
  };
}
