import { z } from "zod";
import { checkAwsConnection } from "../../connectors/aws.ts";
import { s3View } from "../../connectors/object-store/object-data.ts";
import { openS3 } from "../../connectors/object-store/s3.ts";
import {
  minioAsS3,
  minioConnectionFields,
  type S3Connection,
  s3ConnectionFields,
} from "../../connectors/object-store/s3-connection.ts";
import { openSqs } from "../../connectors/sqs.ts";
import { cloudFields, notificationFields, onFailureField, watchFields } from "./fields.ts";
import { s3Notifications } from "./notifications/s3.ts";
import type { Watch } from "./watch.ts";
import { defineWatcher } from "./watcher.ts";

const place = z.strictObject({
  bucket: z.string().min(1).optional().describe("The watched bucket by default."),
  key: z.string().default("").describe("The folder, such as `done/`. The path below the prefix is kept."),
});

const bucketFields = {
  bucket: z.string().min(1).describe("The bucket to watch."),
  ...watchFields,
  ...cloudFields,
  moveTo: place.optional().describe("Where MOVE puts an object."),
  onFailure: onFailureField(place),
  notifications: z
    .strictObject({
      ...notificationFields,
      queueUrl: z
        .url()
        .optional()
        .describe("An SQS queue that gets the bucket's events: plain, from SNS or from EventBridge."),
    })
    .refine(({ key, queueUrl }) => key ?? queueUrl, 'Set "key" or "queueUrl".')
    .optional()
    .describe("Fires within moments of a change. Listing goes on as a safety net."),
};

function watchBucket(config: z.output<z.ZodObject<typeof bucketFields>>, connection: S3Connection): Watch {
  const { bucket, notifications } = config;
  const queueUrl = notifications?.queueUrl;
  const endpoint = URL.parse(connection.endpointOverride ?? "")?.host ?? "";
  return {
    ...config,
    // However AWS is reached, a bucket's name is unique there.
    account: /\.amazonaws\.com$/.test(endpoint) ? "" : endpoint,
    root: `s3://${bucket}/`,
    open: (host, name, signal) => openS3(host, connection, name, signal),
    notifications: notifications && {
      ...notifications,
      // The override is the bucket's address. The queue has its own.
      openQueue: queueUrl
        ? (host, signal) => openSqs(host, { ...connection, endpointOverride: undefined }, queueUrl, signal)
        : undefined,
    },
  };
}

export const s3Trigger = defineWatcher({
  type: "aws.s3.Trigger",
  summary: "Starts a flow once for each object that lands in an S3 bucket.",
  config: z.strictObject({ ...bucketFields, ...s3ConnectionFields }),
  examples: [
    {
      title: "Load each new CSV file",
      config: { bucket: "orders", region: "eu-central-1", glob: "incoming/**/*.csv" },
    },
    {
      title: "Start within moments, and archive afterwards",
      config: {
        bucket: "orders",
        prefix: "incoming/",
        notifications: { queueUrl: "https://sqs.eu-central-1.amazonaws.com/123456789012/orders" },
        action: "MOVE",
        moveTo: { key: "done/" },
      },
    },
  ],
  check: checkAwsConnection,
  view: s3View,
  notifications: s3Notifications,
  watch: (config) => watchBucket(config, config),
});

export const minioTrigger = defineWatcher({
  type: "minio.Trigger",
  summary: "Starts a flow once for each object that lands in a MinIO bucket.",
  config: z.strictObject({ ...bucketFields, ...minioConnectionFields }),
  examples: [
    {
      title: "Take MinIO's webhook",
      config: {
        endpoint: "http://minio:9000",
        accessKeyId: "{{ secret('MINIO_KEY') }}",
        secretKeyId: "{{ secret('MINIO_SECRET') }}",
        bucket: "orders",
        notifications: { key: "{{ secret('ORDERS_HOOK') }}" },
      },
    },
  ],
  check: checkAwsConnection,
  view: s3View,
  notifications: s3Notifications,
  watch: (config) => watchBucket(config, minioAsS3(config)),
});
