import { z } from "zod";
import { checkAwsConnection } from "../../connectors/aws.ts";
import { s3View } from "../../connectors/object-store/object-data.ts";
import type { ObjectStore } from "../../connectors/object-store/object-store.ts";
import { openS3 } from "../../connectors/object-store/s3.ts";
import {
  minioAsS3,
  minioConnectionFields,
  type S3Connection,
  s3ConnectionFields,
} from "../../connectors/object-store/s3-connection.ts";
import { selectionFields } from "../../connectors/object-store/selection.ts";
import type { Data } from "../../model/value.ts";
import type { Example } from "../../plugin/definition.ts";
import { defineTask, type TaskContext, type TaskDefinition } from "../../plugin/task.ts";
import { TaskError } from "../../plugin/task-error.ts";
import * as actions from "./actions.ts";

const bucket = z.string().min(1).describe("The bucket.");
const key = z.string().min(1).describe("The object's key.");
const versionId = z.string().optional().describe("A version, in a bucket that keeps them.");
const eTag = z.string().describe("The object's ETag.");
const objects = z.array(s3View.schema).describe("The objects that match.");
const filesByKey = z.record(z.string(), z.string()).describe("Each object's file, by its key.");

/** What tells AWS's tasks from MinIO's. */
interface Service<Fields extends z.ZodRawShape> {
  family: string;
  name: string;
  fields: Fields;
  connection(config: z.output<z.ZodObject<Fields>>): S3Connection;
  example: Data;
}

interface BucketTask<Shape extends z.ZodRawShape> {
  summary: string;
  config: Shape;
  output: z.ZodObject;
  example: Example;
  run(context: TaskContext<z.output<z.ZodObject<Shape>>>, open: Opener, connection: S3Connection): Promise<Data>;
}

type Opener = (bucket: string) => Promise<ObjectStore>;

const bucketTask = <Shape extends z.ZodRawShape>(task: BucketTask<Shape>): BucketTask<z.ZodRawShape> =>
  task as BucketTask<z.ZodRawShape>;

const TASKS = {
  Upload: bucketTask({
    summary: "Uploads one file or several",
    config: {
      bucket,
      key,
      ...actions.uploadFields,
      tagging: z.record(z.string(), z.string()).optional().describe("The object's tags."),
      acl: z.string().optional().describe("A canned ACL, such as `bucket-owner-full-control`."),
      storageClass: z.string().optional().describe("Such as `STANDARD_IA`."),
    },
    output: z.object({
      bucket,
      key,
      eTag: eTag.optional(),
      versionId,
      files: z
        .record(z.string(), z.unknown())
        .optional()
        .describe("For several files, the `key`, `eTag` and `versionId` of each, by name."),
    }),
    example: {
      title: "Keep a report",
      config: { bucket: "reports", key: "daily.csv", from: "{{ trigger.object.uri }}" },
    },
    async run(context, open) {
      const { bucket, key, from, contentType, metadata, tagging: tags, acl, storageClass: tier } = context.config;
      const uploaded = await actions.upload(context, await open(bucket), key, from, {
        contentType,
        metadata,
        tags,
        acl,
        tier,
      });
      const shown = ({ key, etag, versionId }: actions.Uploaded): Data => ({ key, eTag: etag, versionId });
      const lone = uploaded.find(({ name }) => name === undefined);
      if (lone) return { bucket, ...shown(lone) };
      return { bucket, key, files: Object.fromEntries(uploaded.map((file) => [file.name, shown(file)])) };
    },
  }),

  Download: bucketTask({
    summary: "Downloads one object, or all that match",
    config: { bucket, key: key.optional(), versionId, ...selectionFields },
    output: z.object({
      uri: z.string().optional().describe("The downloaded file."),
      eTag: eTag.optional(),
      contentLength: z.int().optional().describe("Its size in bytes."),
      contentType: z.string().optional().describe("Its media type."),
      metadata: z.record(z.string(), z.string()).optional().describe("The names and values kept with it."),
      versionId,
      files: z
        .record(z.string(), z.unknown())
        .optional()
        .describe("For several objects, the `uri`, `eTag` and `contentLength` of each, by key."),
    }),
    example: { title: "Fetch the price list", config: { bucket: "reference", key: "prices.csv" } },
    async run(context, open) {
      const { bucket, key, versionId, ...selection } = context.config;
      const store = await open(bucket);
      if (key !== undefined) {
        const { uri, object } = await actions.download(context, store, key, { versionId });
        const { etag: eTag, size: contentLength, contentType, metadata } = object;
        return { uri, eTag, contentLength, contentType, metadata, versionId: object.versionId };
      }
      const { prefix, suffix, glob, regexp, delimiter } = selection;
      if ([prefix, suffix, glob, regexp, delimiter].every((filter) => filter === undefined)) {
        throw new TaskError("storage.nothing-named", {
          problem: "No object is named.",
          fix: 'Set "key", or a filter such as "prefix".',
        });
      }
      const { records } = await actions.downloadAll(context, store, {
        ...selection,
        filter: "FILES",
        action: "NONE",
      });
      const files = records.map(({ key, uri, etag, size }) => [key, { uri, eTag: etag, contentLength: size }]);
      return { files: Object.fromEntries(files) };
    },
  }),

  List: bucketTask({
    summary: "Lists objects",
    config: {
      bucket,
      ...actions.listFields,
      recursive: z.boolean().default(true).describe("False is the same as `delimiter: /`."),
    },
    output: z.object({ objects }),
    example: { title: "Find this year's exports", config: { bucket: "exports", prefix: "2027/" } },
    async run(context, open) {
      const { bucket, recursive, delimiter = recursive ? undefined : "/" } = context.config;
      const records = await actions.list(context, await open(bucket), { ...context.config, delimiter });
      return { objects: records.map((record) => s3View.show(bucket, record)) };
    },
  }),

  Downloads: bucketTask({
    summary: "Downloads the objects that match, then moves or deletes them",
    config: {
      bucket,
      ...actions.downloadsFields,
      moveTo: z
        .strictObject({ bucket: bucket.optional(), key: z.string().default("").describe("The folder.") })
        .optional()
        .describe("Where MOVE puts them. The path below the prefix is kept."),
    },
    output: z.object({ objects, outputFiles: filesByKey }),
    example: {
      title: "Empty an inbox",
      config: { bucket: "orders", prefix: "in/", action: "MOVE", moveTo: { key: "done/" } },
    },
    async run(context, open) {
      const { bucket, moveTo } = context.config;
      const target = moveTo && { store: await open(moveTo.bucket ?? bucket), folder: moveTo.key };
      const { records, outputFiles } = await actions.downloadAll(context, await open(bucket), context.config, target);
      return { objects: records.map((record) => s3View.show(bucket, record)), outputFiles };
    },
  }),

  Copy: bucketTask({
    summary: "Copies or moves an object of any size",
    config: {
      from: z.strictObject({ bucket, key, versionId }).describe("The source."),
      to: z
        .strictObject({ bucket: bucket.optional(), key })
        .describe("The destination, in the source's bucket by default."),
      delete: z.boolean().default(false).describe("Deletes the source afterwards, unless it has changed meanwhile."),
    },
    output: z.object({ bucket, key, eTag }),
    example: {
      title: "Publish a draft",
      config: { from: { bucket: "site", key: "draft.html" }, to: { key: "index.html" } },
    },
    async run(context, open) {
      const { from, to } = context.config;
      const source = { ...from, store: await open(from.bucket) };
      const target = { key: to.key, store: await open(to.bucket ?? from.bucket) };
      const { key, etag } = await actions.copy(context, source, target, context.config.delete);
      return { bucket: target.store.bucket, key, eTag: etag };
    },
  }),

  Delete: bucketTask({
    summary: "Deletes an object",
    config: { bucket, key },
    output: z.object({
      bucket,
      key,
      versionId,
      deleteMarker: z.boolean().describe("Whether a versioned bucket only hid it."),
    }),
    example: { title: "Release a lock", config: { bucket: "locks", key: "nightly" } },
    async run({ config: { bucket, key } }, open) {
      const { versionId, deleteMarker = false } = await (await open(bucket)).delete(key);
      return { bucket, key, versionId, deleteMarker };
    },
  }),

  DeleteList: bucketTask({
    summary: "Deletes the objects that match",
    config: { bucket, ...actions.deleteListFields },
    output: actions.deleteListOutput,
    example: { title: "Clear scratch files", config: { bucket: "work", prefix: "scratch/" } },
    run: async ({ config }, open) => actions.deleteAll(await open(config.bucket), config),
  }),

  CreateBucket: bucketTask({
    summary: "Makes a bucket, unless it is already there",
    config: { bucket },
    output: z.object({ bucket, region: z.string().optional().describe("The region that was asked for.") }),
    example: { title: "Make a bucket", config: { bucket: "reports" } },
    async run({ config: { bucket } }, open, { region }) {
      await (await open(bucket)).create();
      return { bucket, region };
    },
  }),
};

function tasksFor<Fields extends z.ZodRawShape>(service: Service<Fields>): Record<keyof typeof TASKS, TaskDefinition> {
  const definitions = Object.entries(TASKS).map(([name, { summary, config, output, example, run }]) => [
    name,
    defineTask({
      type: `${service.family}.${name}`,
      summary: `${summary}, in ${service.name}.`,
      config: z.strictObject({ ...config, ...(service.fields as z.ZodRawShape) }),
      output,
      examples: [{ ...example, config: { ...example.config, ...service.example } }],
      check: checkAwsConnection,
      run(context) {
        const connection = service.connection(context.config as z.output<z.ZodObject<Fields>>);
        return run(context, (bucket) => openS3(context.host, connection, bucket, context.signal), connection);
      },
    }),
  ]);
  return Object.fromEntries(definitions);
}

export const s3Tasks = tasksFor({
  family: "aws.s3",
  name: "S3",
  fields: s3ConnectionFields,
  connection: (config) => config,
  example: { region: "eu-central-1" },
});

export const minioTasks = tasksFor({
  family: "minio",
  name: "MinIO",
  fields: minioConnectionFields,
  connection: minioAsS3,
  example: { endpoint: "http://minio:9000" },
});
