import { z } from "zod";
import { KV_KEY } from "../../model/key-value.ts";
import { duration, typedValue } from "../../plugin/fields.ts";
import { defineTask } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";
import { convert } from "./convert.ts";

const namespace = z.string().regex(KV_KEY).optional().describe("The flow's own by default.");
const key = z
  .string()
  .regex(KV_KEY, "A key is up to 500 letters, digits, dots, hyphens and underscores")
  .describe("The key.");
const lookup = z.strictObject({
  key,
  namespace,
  errorOnMissing: z.boolean().default(false).describe("Fails the task if there is no such key."),
});

function missing(name: string): TaskError {
  return new TaskError("kv.missing", {
    problem: `There is no key "${name}".`,
    fix: "Set it first, or leave errorOnMissing out.",
  });
}

export const kvSet = defineTask({
  type: "core.kv.Set",
  summary: "Keeps a value for later executions, which read it with `kv('key')` or core.kv.Get.",
  config: z.strictObject({
    key,
    value: typedValue().describe("A lone expression keeps its type."),
    namespace,
    overwrite: z.boolean().default(true).describe("When false, the task fails if the key exists."),
    ttl: duration().optional().describe("The key is gone after this long."),
    kvType: z
      .enum(["STRING", "NUMBER", "BOOLEAN", "DATETIME", "DATE", "DURATION", "JSON"])
      .optional()
      .describe("Parses the value as this."),
    kvDescription: z.string().optional().describe("A note for readers of the flow."),
  }),
  examples: [{ title: "Remember how far a sync got", config: { key: "last_order", value: "{{ trigger.body.id }}" } }],

  async run({ config, info, kv }) {
    const { key, namespace = info.namespace, kvType, ttl, overwrite } = config;
    const value = kvType ? convert(config.value, kvType) : config.value;
    if (await kv.set({ namespace, key, value, ttl, overwrite })) return undefined;
    throw new TaskError("kv.exists", { problem: `The key "${key}" exists, and overwrite is false.` });
  },
});

export const kvGet = defineTask({
  type: "core.kv.Get",
  summary: "Reads a kept value.",
  config: lookup,
  output: z.object({ value: z.unknown().describe("Null if there is no such key.") }),
  examples: [{ title: "Read how far a sync got", config: { key: "last_order" } }],

  async run({ config, info, kv }) {
    const value = await kv.get(config.namespace ?? info.namespace, config.key);
    if (value === undefined && config.errorOnMissing) throw missing(config.key);
    return { value: value ?? null };
  },
});

export const kvDelete = defineTask({
  type: "core.kv.Delete",
  summary: "Removes a key.",
  config: lookup,
  output: z.object({ deleted: z.boolean().describe("False if there was no such key.") }),
  examples: [{ title: "Start a sync afresh", config: { key: "last_order" } }],

  async run({ config, info, kv, once }) {
    const namespace = config.namespace ?? info.namespace;
    // Asked once, so that running again after a crash gives the same answer.
    const deleted = await once("existed", () => kv.has(namespace, config.key));
    if (!deleted && config.errorOnMissing) throw missing(config.key);
    if (deleted) await kv.delete(namespace, config.key);
    return { deleted };
  },
});

export const kvGetKeys = defineTask({
  type: "core.kv.GetKeys",
  summary: "Lists a namespace's keys.",
  config: z.strictObject({ prefix: z.string().default("").describe("Only keys that begin so."), namespace }),
  output: z.object({ keys: z.array(z.string()).describe("In order.") }),
  examples: [{ title: "Find every sync's key", config: { prefix: "last_" } }],

  async run({ config, info, kv }) {
    const keys = await kv.keys(config.namespace ?? info.namespace);
    return { keys: keys.filter((each) => each.startsWith(config.prefix)) };
  },
});

export const kvPurge = defineTask({
  type: "core.kv.PurgeKV",
  summary: "Removes keys in bulk. Expired keys are also removed without it.",
  config: z.strictObject({
    namespaces: z.array(z.string()).optional().describe("Every namespace by default."),
    includeChildNamespaces: z.boolean().default(true).describe("Also the namespaces below these."),
    expiredOnly: z.boolean().default(true).describe("When false, live keys go too."),
  }),
  output: z.object({ size: z.int().describe("How many keys were removed.") }),
  examples: [{ title: "Empty a namespace", config: { namespaces: ["shop.scratch"], expiredOnly: false } }],

  run: async ({ config, kv }) => ({ size: await kv.purge(config) }),
});
