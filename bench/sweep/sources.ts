// The servers that connectors talk to, each reached through its plain SDK.
import { SQS } from "@aws-sdk/client-sqs";
import { BlobServiceClient } from "@azure/storage-blob";
import { Partitioners } from "kafkajs";
import { startAzurite } from "../../test/support/servers/azurite.ts";
import { startKafka } from "../../test/support/servers/kafka.ts";
import { startMinio } from "../../test/support/servers/minio.ts";
import { startMoto } from "../../test/support/servers/moto.ts";
import { kafkaClient } from "../support/kafka.ts";
import { reachS3 } from "../support/storage.ts";
import { freshName, times } from "./data.ts";
import type { Scope } from "./scope.ts";

export interface Bucket {
  /** The keys that give a trigger or a task the connection, and those that name the bucket. */
  connection: object;
  place: object;
  /** What this family of types calls an object's key. */
  key: "key" | "name";
  create(name: string): Promise<unknown>;
  put(key: string, content: string): Promise<unknown>;
  get(key: string): Promise<Uint8Array>;
  copy(from: string, to: string): Promise<unknown>;
  remove(keys: string[]): Promise<unknown>;
  list(prefix: string): Promise<string[]>;
}

export async function s3Bucket(run: Scope): Promise<Bucket> {
  const { client, connection } = reachS3(await run.once(minio));
  const Bucket = freshName();
  await client.createBucket({ Bucket });
  return {
    connection,
    place: { bucket: Bucket },
    key: "key",
    create: (name) => client.createBucket({ Bucket: name }),
    put: (Key, Body) => client.putObject({ Bucket, Key, Body }),
    get: async (Key) => (await (await client.getObject({ Bucket, Key })).Body?.transformToByteArray()) as Uint8Array,
    copy: (from, Key) => client.copyObject({ Bucket, Key, CopySource: `${Bucket}/${from}` }),
    remove: (keys) => client.deleteObjects({ Bucket, Delete: { Objects: keys.map((Key) => ({ Key })) } }),
    list: async (Prefix) => (await client.listObjectsV2({ Bucket, Prefix })).Contents?.map(({ Key = "" }) => Key) ?? [],
  };
}

const minio = (): ReturnType<typeof startMinio> => startMinio();

export async function minioBucket(run: Scope): Promise<Bucket> {
  const { endpoint, credentials } = await run.once(minio);
  const connection = { endpoint, accessKeyId: credentials.accessKeyId, secretKeyId: credentials.secretAccessKey };
  return { ...(await run.once(s3Bucket)), connection };
}

export async function azureContainer(run: Scope): Promise<Bucket> {
  const { connectionString } = await run.once(startAzurite);
  const client = BlobServiceClient.fromConnectionString(connectionString);
  const { containerClient: container } = await client.createContainer(freshName());
  return {
    connection: { connectionString },
    place: { container: container.containerName },
    key: "name",
    create: (name) => client.createContainer(name),
    put: (key, content) => container.getBlockBlobClient(key).uploadData(Buffer.from(content)),
    get: (key) => container.getBlobClient(key).downloadToBuffer(),
    copy: (from, to) => container.getBlobClient(to).beginCopyFromURL(container.getBlobClient(from).url),
    remove: (keys) => Promise.all(keys.map((key) => container.deleteBlob(key))),
    async list(prefix) {
      const names: string[] = [];
      for await (const { name } of container.listBlobsFlat({ prefix })) names.push(name);
      return names;
    },
  };
}

/** A new prefix with so many small objects. */
export async function filledPrefix(bucket: Bucket, count: number): Promise<string> {
  const prefix = `${freshName()}/`;
  await Promise.all(times(count, (index) => bucket.put(`${prefix}${index}.csv`, `id\n${index}\n`)));
  return prefix;
}

/** A topic or a queue. */
export interface Channel {
  keys: object;
  send(messages: string[]): Promise<unknown>;
  receive(count: number): Promise<string[]>;
}

const broker = (): ReturnType<typeof startKafka> => startKafka({ settings: { "message.max.bytes": 20_000_000 } });

export async function newTopic(run: Scope): Promise<Channel> {
  const { broker: address } = await run.once(broker);
  const kafka = kafkaClient(address);
  const topic = freshName();
  const admin = kafka.admin();
  await admin.createTopics({ topics: [{ topic }], waitForLeaders: false });
  await admin.disconnect();
  return {
    keys: { topic, properties: { "bootstrap.servers": address, "auto.offset.reset": "earliest" } },
    async send(messages) {
      const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
      await producer.connect();
      await producer.send({ topic, messages: messages.map((value) => ({ value })) });
      await producer.disconnect();
    },
    async receive(count) {
      const consumer = kafka.consumer({ groupId: freshName(), maxWaitTimeInMs: 10 });
      await consumer.subscribe({ topic, fromBeginning: true });
      const values: string[] = [];
      await new Promise<void>((resolve, reject) => {
        const eachMessage = async ({ message }: { message: { value: Buffer | null } }): Promise<void> => {
          if (values.push(String(message.value)) === count) resolve();
        };
        consumer.run({ eachMessage }).catch(reject);
      });
      void consumer.disconnect();
      return values;
    },
  };
}

const SQS_BATCH = 10;

export async function newQueue(run: Scope): Promise<Channel> {
  const moto = await run.once(startMoto);
  const client = new SQS({ endpoint: moto.endpoint, region: moto.region, credentials: moto.credentials });
  const { QueueUrl } = await client.createQueue({ QueueName: freshName() });
  const { accessKeyId, secretAccessKey: secretKeyId } = moto.credentials;
  return {
    keys: { queueUrl: QueueUrl, endpointOverride: moto.endpoint, region: moto.region, accessKeyId, secretKeyId },
    async send(messages) {
      const entries = messages.map((MessageBody, index) => ({ Id: `${index}`, MessageBody }));
      for (let first = 0; first < entries.length; first += SQS_BATCH)
        await client.sendMessageBatch({ QueueUrl, Entries: entries.slice(first, first + SQS_BATCH) });
    },
    async receive(count) {
      const bodies: string[] = [];
      while (bodies.length < count) {
        const { Messages = [] } = await client.receiveMessage({ QueueUrl, MaxNumberOfMessages: SQS_BATCH });
        const Entries = Messages.map(({ MessageId: Id, ReceiptHandle }) => ({ Id, ReceiptHandle }));
        await client.deleteMessageBatch({ QueueUrl, Entries });
        bodies.push(...Messages.map(({ Body = "" }) => Body));
      }
      return bodies;
    },
  };
}

/** The same messages twice over, since reading a queue empties it: once for Tripline and once for the baseline. */
export async function filledPair(
  run: Scope,
  open: (run: Scope) => Promise<Channel>,
  rows: object[],
): Promise<{ keys: object; read(): Promise<string[]> }> {
  const [ours, theirs] = await Promise.all([open(run), open(run)]);
  await Promise.all([ours, theirs].map((channel) => channel.send(rows.map((row) => JSON.stringify(row)))));
  return { keys: ours.keys, read: () => theirs.receive(rows.length) };
}
