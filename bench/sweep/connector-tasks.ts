import { casesOf, type Group } from "./case.ts";
import { freshName, shipments } from "./data.ts";
import { storedFile } from "./fixtures.ts";
import type { Scope } from "./scope.ts";
import * as sources from "./sources.ts";
import type { Stage } from "./stage.ts";
import { FILE, linesFile, type TaskCase, type TaskRow, taskTrial } from "./tasks.ts";

type BucketRow = (stage: Stage, bucket: sources.Bucket) => Promise<TaskCase>;

async function bigObject({ payload }: Stage, bucket: sources.Bucket): Promise<string> {
  const key = freshName();
  await bucket.put(key, payload.lines);
  return key;
}

const ON_OBJECTS: Record<string, BucketRow> = {
  Upload: async (stage, { place, key, put }) => ({
    keys: { ...place, [key]: "uploaded", from: FILE },
    file: await linesFile(stage),
    bare: () => put("uploaded", stage.payload.lines),
  }),
  async Download(stage, bucket) {
    const key = await bigObject(stage, bucket);
    return { keys: { ...bucket.place, [bucket.key]: key }, bare: async () => stage.bare.keep(await bucket.get(key)) };
  },
  async Copy(stage, bucket) {
    const key = await bigObject(stage, bucket);
    const keys = { from: { ...bucket.place, [bucket.key]: key }, to: { [bucket.key]: "copy" } };
    return { keys, bare: () => bucket.copy(key, "copy") };
  },
  async Delete(_stage, bucket) {
    const prefix = await sources.filledPrefix(bucket, 2);
    return { keys: { ...bucket.place, [bucket.key]: `${prefix}0.csv` }, bare: () => bucket.remove([`${prefix}1.csv`]) };
  },
  async List({ size }, bucket) {
    const prefix = await sources.filledPrefix(bucket, size.objects);
    return { keys: { ...bucket.place, prefix }, bare: () => bucket.list(prefix) };
  },
  async Downloads(stage, bucket) {
    const prefix = await sources.filledPrefix(bucket, stage.size.objects);
    const download = async (key: string): Promise<void> => stage.bare.keep(await bucket.get(key));
    return {
      keys: { ...bucket.place, prefix, action: "NONE" },
      bare: async () => Promise.all((await bucket.list(prefix)).map(download)),
    };
  },
  async DeleteList({ size }, bucket) {
    const prefix = await sources.filledPrefix(bucket, size.objects);
    const twin = await sources.filledPrefix(bucket, size.objects);
    return { keys: { ...bucket.place, prefix }, bare: async () => bucket.remove(await bucket.list(twin)) };
  },
};

const ON_BUCKETS: Record<string, BucketRow> = {
  ...ON_OBJECTS,
  CreateBucket: async (_stage, { create }) => ({ keys: { bucket: freshName() }, bare: () => create(freshName()) }),
};

function family(
  name: string,
  open: (run: Scope) => Promise<sources.Bucket>,
  rows: Record<string, BucketRow>,
): Record<string, TaskRow> {
  const connected =
    (row: BucketRow): TaskRow =>
    async (stage) => {
      const bucket = await stage.run.once(open);
      const { keys, ...rest } = await row(stage, bucket);
      return { ...rest, keys: { ...bucket.connection, ...keys } };
    };
  return Object.fromEntries(Object.entries(rows).map(([task, row]) => [`${name}.${task}`, connected(row)]));
}

type Open = (run: Scope) => Promise<sources.Channel>;

async function sending(stage: Stage, open: Open, field: string, count: number): Promise<TaskCase> {
  const channel = await open(stage.run);
  const messages = shipments(count).map((row) => JSON.stringify(row));
  const rows = messages.map((message) => `${JSON.stringify({ [field]: message })}\n`);
  const { path } = await storedFile(stage, rows.join(""));
  return { keys: { ...channel.keys, from: FILE }, file: path, bare: () => channel.send(messages) };
}

async function receiving(stage: Stage, open: Open, count: number): Promise<TaskCase> {
  const { keys, read } = await sources.filledPair(stage.run, open, shipments(count));
  return { keys: { ...keys, maxRecords: count }, bare: async () => stage.bare.keep((await read()).join("\n")) };
}

const ROWS: Record<string, TaskRow> = {
  ...family("aws.s3", sources.s3Bucket, ON_BUCKETS),
  ...family("minio", sources.minioBucket, ON_BUCKETS),
  ...family("azure.storage.blob", sources.azureContainer, ON_OBJECTS),
  "kafka.Produce": (stage) => sending(stage, sources.newTopic, "value", stage.size.items * 10),
  "kafka.Consume": (stage) => receiving(stage, sources.newTopic, stage.size.items * 10),
  "aws.sqs.Publish": (stage) => sending(stage, sources.newQueue, "data", stage.size.objects),
  "aws.sqs.Consume": (stage) => receiving(stage, sources.newQueue, stage.size.objects),
};

export const connectorTasks: Group = { name: "connectors", rounds: 2, cases: casesOf(ROWS, taskTrial) };
