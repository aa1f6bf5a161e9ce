import type { Value } from "./value.ts";

/** The shape of a key, and of its namespace. */
export const KV_KEY = /^[a-zA-Z0-9][\w.-]{0,499}$/;

export interface KeyValueWrite {
  namespace: string;
  key: string;
  value: Value;
  /** In milliseconds. */
  ttl?: number;
  overwrite: boolean;
}

export interface KeyValuePurge {
  /** All of them when absent. */
  namespaces?: string[];
  includeChildNamespaces: boolean;
  expiredOnly: boolean;
}

/** Values that outlive an execution, by namespace and key. An expired one counts as absent. */
export interface KeyValues {
  get(namespace: string, key: string): Promise<Value | undefined>;
  has(namespace: string, key: string): Promise<boolean>;
  keys(namespace: string): Promise<string[]>;
  /** False if the key exists and may not be overwritten. */
  set(write: KeyValueWrite): Promise<boolean>;
  delete(namespace: string, key: string): Promise<void>;
  /** Gives how many keys it removed. */
  purge(purge: KeyValuePurge): Promise<number>;
}

export function isInNamespace(namespace: string, ancestor: string): boolean {
  return namespace === ancestor || namespace.startsWith(`${ancestor}.`);
}
