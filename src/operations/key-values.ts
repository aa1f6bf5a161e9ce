import { z } from "zod";
import { type KeyValues, KV_KEY } from "../model/key-value.ts";
import { maskValue } from "../model/masking.ts";
import type { Value } from "../model/value.ts";
import { duration } from "../plugin/fields.ts";
import { keyValues, listKeyValues } from "../store/key-values.ts";
import { instant, iso } from "./fields.ts";
import { notFound } from "./find.ts";
import { listOf, pageFields, pageOf } from "./lists.ts";
import { type Context, defineOperation } from "./operation.ts";

const name = z.string().regex(KV_KEY, "It is up to 500 letters, digits, dots, hyphens and underscores");
const namespace = name.describe("The namespace.");
const entry = { namespace, key: name.describe("The key.") };
const value = (z.unknown() as z.ZodType<Value, Value>)
  .refine((given) => given !== undefined, "Give a value")
  .describe("Any JSON value.");

function open({ service: { store, host }, caller }: Context): KeyValues {
  return keyValues({ read: store.read, clock: host.clock, committer: store, updatedBy: caller.name });
}

export const listKeys = defineOperation({
  name: "kv.list",
  summary: "Lists the keys that a namespace's flows have kept.",
  route: "GET /namespaces/{namespace}/kv",
  role: "viewer",
  input: z.object({ namespace, ...pageFields }),
  output: listOf(
    z.object({ key: z.string(), updatedAt: instant, updatedBy: z.string(), expiresAt: instant.optional() }),
  ),

  async handle({ namespace, ...page }, { service }) {
    const rows = await listKeyValues(service.store.read, namespace, service.host.clock.now());
    const entries = rows.map((row) => ({ ...row, updatedAt: iso(row.updatedAt), expiresAt: iso(row.expiresAt) }));
    return pageOf(entries, page);
  },
});

export const getKey = defineOperation({
  name: "kv.get",
  summary: "Reads a key's value.",
  route: "GET /namespaces/{namespace}/kv/{key}",
  role: "viewer",
  input: z.object(entry),
  output: z.object({ value }),

  async handle({ namespace, key }, context) {
    const found = await open(context).get(namespace, key);
    if (found === undefined) throw notFound("key", `${namespace}/${key}`, "It may have expired.");
    return { value: maskValue(found, context) };
  },
});

export const setKey = defineOperation({
  name: "kv.set",
  summary: "Sets a key's value.",
  route: "PUT /namespaces/{namespace}/kv/{key}",
  role: "operator",
  input: z.object({
    ...entry,
    value,
    ttl: duration().optional().describe("The key is gone after this long, such as P1D."),
  }),
  output: z.void(),

  async handle(write, context) {
    await open(context).set({ ...write, overwrite: true });
  },
});

export const deleteKey = defineOperation({
  name: "kv.delete",
  summary: "Removes a key, if it exists.",
  route: "DELETE /namespaces/{namespace}/kv/{key}",
  role: "operator",
  input: z.object(entry),
  output: z.void(),

  handle: ({ namespace, key }, context) => open(context).delete(namespace, key),
});

export const keyValueOperations = [listKeys, getKey, setKey, deleteKey];
