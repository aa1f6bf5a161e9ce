import { z } from "zod";
import { type AzureConnection, azureConnectionFields, checkAzureConnection } from "../../connectors/azure.ts";
import { openAzureBlob } from "../../connectors/object-store/azure-blob.ts";
import { blobView, recordOf } from "../../connectors/object-store/object-data.ts";
import type { ObjectStore, StoredObject } from "../../connectors/object-store/object-store.ts";
import type { Data } from "../../model/value.ts";
import { defineTask, type TaskContext } from "../../plugin/task.ts";
import * as actions from "./actions.ts";

const container = z.string().min(1).describe("The container.");
const name = z.string().min(1).describe("The blob's name, folders included.");
const filter = actions.listFields.filter
  .unwrap()
  .default("FILES")
  .describe("Whether files, folder markers or both count.");
const blob = blobView.schema.describe("The blob.");
const blobs = z.array(blobView.schema).describe("The blobs.");
const account = { endpoint: "https://shop.blob.core.windows.net" };

const defineBlobTask: typeof defineTask = (task) => defineTask({ ...task, check: checkAzureConnection });

function open({ host, config, signal }: TaskContext<AzureConnection>, container: string): Promise<ObjectStore> {
  return openAzureBlob(host, config, container, signal);
}

function shown(store: ObjectStore, object: StoredObject, uri?: string): Data {
  return blobView.show(store.bucket, { ...recordOf(object), uri });
}

export const blobUpload = defineBlobTask({
  type: "azure.storage.blob.Upload",
  summary: "Uploads one file or several to Azure Blob Storage.",
  config: z.strictObject({
    container,
    name,
    ...actions.uploadFields,
    tags: z.record(z.string(), z.string()).optional().describe("The blob's index tags."),
    accessTier: z.enum(["HOT", "COOL", "COLD", "ARCHIVE"]).optional().describe("The account's own by default."),
    ...azureConnectionFields,
  }),
  output: z.object({ blob: blob.optional(), blobs }),
  examples: [
    {
      title: "Keep a report",
      config: { ...account, container: "reports", name: "daily.csv", from: "{{ trigger.object.uri }}" },
    },
  ],
  async run(context) {
    const { container, name, from, contentType, metadata, tags, accessTier } = context.config;
    const store = await open(context, container);
    const tier = accessTier && accessTier.charAt(0) + accessTier.slice(1).toLowerCase();
    const uploaded = await actions.upload(context, store, name, from, { contentType, metadata, tags, tier });
    // Not asked of the store, since a token that may write need not be able to read.
    const modifiedAt = context.host.clock.now();
    const blobs = uploaded.map(({ etag = "", ...file }) => shown(store, { ...file, etag, modifiedAt }));
    return { blob: blobs[0], blobs };
  },
});

export const blobDownload = defineBlobTask({
  type: "azure.storage.blob.Download",
  summary: "Downloads a blob. The file is `blob.uri`.",
  config: z.strictObject({ container, name, ...azureConnectionFields }),
  output: z.object({ blob }),
  examples: [{ title: "Fetch the price list", config: { ...account, container: "reference", name: "prices.csv" } }],
  async run(context) {
    const store = await open(context, context.config.container);
    const { object, uri } = await actions.download(context, store, context.config.name);
    return { blob: shown(store, object, uri) };
  },
});

export const blobList = defineBlobTask({
  type: "azure.storage.blob.List",
  summary: "Lists blobs.",
  config: z.strictObject({ container, ...actions.listFields, filter, ...azureConnectionFields }),
  output: z.object({ blobs }),
  examples: [{ title: "Find this year's exports", config: { ...account, container: "exports", prefix: "2027/" } }],
  async run(context) {
    const { container } = context.config;
    const records = await actions.list(context, await open(context, container), context.config);
    return { blobs: records.map((record) => blobView.show(container, record)) };
  },
});

export const blobDownloads = defineBlobTask({
  type: "azure.storage.blob.Downloads",
  summary: "Downloads the blobs that match, then moves or deletes them.",
  config: z.strictObject({
    container,
    ...actions.downloadsFields,
    filter,
    moveTo: z
      .strictObject({ container: container.optional(), name: z.string().default("").describe("The folder.") })
      .optional()
      .describe("Where MOVE puts them. The path below the prefix is kept."),
    ...azureConnectionFields,
  }),
  output: z.object({ blobs, outputFiles: z.record(z.string(), z.string()).describe("Each blob's file, by its name.") }),
  examples: [
    {
      title: "Empty an inbox",
      config: { ...account, container: "orders", prefix: "in/", action: "MOVE", moveTo: { name: "done/" } },
    },
  ],
  async run(context) {
    const { container, moveTo } = context.config;
    const target = moveTo && { store: await open(context, moveTo.container ?? container), folder: moveTo.name };
    const { records, outputFiles } = await actions.downloadAll(
      context,
      await open(context, container),
      context.config,
      target,
    );
    return { blobs: records.map((record) => blobView.show(container, record)), outputFiles };
  },
});

export const blobCopy = defineBlobTask({
  type: "azure.storage.blob.Copy",
  summary: "Copies or moves a blob within its account.",
  config: z.strictObject({
    from: z.strictObject({ container, name }).describe("The source."),
    to: z
      .strictObject({ container: container.optional(), name })
      .describe("The destination, in the source's container by default."),
    delete: z.boolean().default(false).describe("Deletes the source afterwards, unless it has changed meanwhile."),
    ...azureConnectionFields,
  }),
  output: z.object({ blob }),
  examples: [
    {
      title: "Publish a draft",
      config: { ...account, from: { container: "site", name: "draft.html" }, to: { name: "index.html" } },
    },
  ],
  async run(context) {
    const { from, to } = context.config;
    const source = { store: await open(context, from.container), key: from.name };
    const target = { store: await open(context, to.container ?? from.container), key: to.name };
    return { blob: shown(target.store, await actions.copy(context, source, target, context.config.delete)) };
  },
});

export const blobDelete = defineBlobTask({
  type: "azure.storage.blob.Delete",
  summary: "Deletes a blob.",
  config: z.strictObject({ container, name, ...azureConnectionFields }),
  output: z.object({ blob: blob.optional().describe("The blob as it was, if there was one.") }),
  examples: [{ title: "Release a lock", config: { ...account, container: "locks", name: "nightly" } }],
  async run(context) {
    const store = await open(context, context.config.container);
    const object = await store.stat(context.config.name);
    await store.delete(context.config.name);
    return { blob: object && shown(store, object) };
  },
});

export const blobDeleteList = defineBlobTask({
  type: "azure.storage.blob.DeleteList",
  summary: "Deletes the blobs that match.",
  config: z.strictObject({ container, ...actions.deleteListFields, filter, ...azureConnectionFields }),
  output: actions.deleteListOutput,
  examples: [{ title: "Clear scratch files", config: { ...account, container: "work", prefix: "scratch/" } }],
  run: async (context) => actions.deleteAll(await open(context, context.config.container), context.config),
});
