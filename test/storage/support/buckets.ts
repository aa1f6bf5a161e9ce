import { randomUUID } from "node:crypto";
import { mkdir, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { paginateListObjectsV2, S3 } from "@aws-sdk/client-s3";
import { BlobServiceClient } from "@azure/storage-blob";
import { shared } from "../../support/run/shared.ts";
import { scratchFolder } from "../../support/scratch.ts";
import { lacks } from "../../support/servers/lacks.ts";

type Keys = Record<string, unknown>;

/** A fresh bucket, container or folder, worked through the vendor's own client rather than ours. */
export interface Bucket {
  name: string;
  /** A trigger on it. */
  trigger: Keys;
  address(key: string): string;
  /** A `moveTo`. */
  place(folder: string): Keys;
  put(key: string, content: string | Buffer): Promise<unknown>;
  remove(key: string): Promise<unknown>;
  /** Every object's text, by key. */
  contents(): Promise<Record<string, string>>;
}

export interface CloudBucket extends Bucket {
  port: number;
  /** The keys that reach it, by way of another port if one is given. */
  connection(port?: number): Keys;
  /** What its cloud would send about a change to this key. */
  notification(key: string, change?: "written" | "removed"): object;
}

export const uniqueName = () => `t${randomUUID().slice(0, 18)}`;

interface S3Server {
  endpoint: string;
  port: number;
  region: string;
  credentials: { accessKeyId: string; secretAccessKey: string };
}

export function s3Record(bucket: string, encodedKey: string, eventName = "ObjectCreated:Put") {
  return { eventSource: "aws:s3", eventName, s3: { bucket: { name: bucket }, object: { key: encodedKey } } };
}

export async function s3Bucket(server?: S3Server, { create = true } = {}) {
  const { endpoint, port, region, credentials } = server ?? (await shared("minio"));
  const client = new S3({ endpoint, region, credentials, forcePathStyle: true });
  const Bucket = uniqueName();
  if (create) await client.createBucket({ Bucket });
  const connection = (through = port) => ({
    endpointOverride: `http://127.0.0.1:${through}`,
    forcePathStyle: true,
    region,
    accessKeyId: credentials.accessKeyId,
    secretKeyId: credentials.secretAccessKey,
  });
  const bucket: CloudBucket = {
    name: Bucket,
    port,
    connection,
    trigger: { type: "aws.s3.Trigger", bucket: Bucket, ...connection() },
    address: (key) => `s3://${Bucket}/${key}`,
    place: (key) => ({ key }),
    put: (Key, Body) => client.putObject({ Bucket, Key, Body: Buffer.from(Body) }),
    remove: (Key) => client.deleteObject({ Bucket, Key }),
    async contents() {
      const contents: Record<string, string> = {};
      for await (const page of paginateListObjectsV2({ client }, { Bucket })) {
        for (const { Key = "" } of page.Contents ?? []) {
          contents[Key] = (await (await client.getObject({ Bucket, Key })).Body?.transformToString()) ?? "";
        }
      }
      return contents;
    },
    notification: (key, change) => ({
      Records: [s3Record(Bucket, encodeURIComponent(key), change === "removed" ? "ObjectRemoved:Delete" : undefined)],
    }),
  };
  return { ...bucket, client };
}

export function blobEvent(account: string, container: string, name: string, type = "BlobCreated", data: Keys = {}) {
  return {
    id: randomUUID(),
    eventType: `Microsoft.Storage.${type}`,
    eventTime: "2030-01-01T08:30:00.1234567Z",
    topic: `/subscriptions/0/resourceGroups/tests/providers/Microsoft.Storage/storageAccounts/${account}`,
    subject: `/blobServices/default/containers/${container}/blobs/${name}`,
    dataVersion: "",
    metadataVersion: "1",
    data: { api: "PutBlob", ...data },
  };
}

export async function azureBucket({ create = true } = {}) {
  const azurite = await shared("azurite");
  const container = uniqueName();
  const client = BlobServiceClient.fromConnectionString(azurite.connectionString).getContainerClient(container);
  if (create) await client.create();
  const connection = (through = azurite.blobPort) => ({
    connectionString: azurite.connectionString.replace(`:${azurite.blobPort}/`, `:${through}/`),
  });
  const bucket: CloudBucket = {
    name: container,
    port: azurite.blobPort,
    connection,
    trigger: { type: "azure.storage.blob.Trigger", container, ...connection() },
    address: (name) => `az://${container}/${name}`,
    place: (name) => ({ name }),
    put: (name, content) => client.getBlockBlobClient(name).uploadData(Buffer.from(content)),
    remove: (name) => client.getBlobClient(name).deleteIfExists(),
    async contents() {
      const contents: Record<string, string> = {};
      for await (const { name } of client.listBlobsFlat()) {
        contents[name] = (await client.getBlobClient(name).downloadToBuffer()).toString();
      }
      return contents;
    },
    notification: (name, change) => [
      blobEvent(azurite.accountName, container, name, change === "removed" ? "BlobDeleted" : "BlobCreated"),
    ],
  };
  return { ...bucket, client, azurite };
}

export async function folderBucket(): Promise<Bucket> {
  const folder = scratchFolder();
  const address = (key: string) => join(folder, key);
  return {
    name: folder,
    trigger: { type: "fs.local.Trigger", from: folder, settle: "PT0S", recursive: true },
    address,
    place: (key) => ({ key }),
    async put(key, content) {
      await mkdir(key.endsWith("/") ? address(key) : dirname(address(key)), { recursive: true });
      if (!key.endsWith("/")) await writeFile(address(key), content);
    },
    remove: (key) => rm(address(key), { force: true }),
    async contents() {
      const contents: Record<string, string> = {};
      for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
        const path = join(entry.parentPath, entry.name);
        if (entry.isFile()) contents[relative(folder, path)] = await readFile(path, "utf8");
      }
      return contents;
    },
  };
}

export const lacksMinio = await lacks("minio");

export const clouds: { name: string; skip: boolean; create(): Promise<CloudBucket> }[] = [
  { name: "S3", skip: lacksMinio, create: () => s3Bucket() },
  { name: "Azure", skip: false, create: () => azureBucket() },
];

export const everyStore = [...clouds, { name: "a folder", skip: false, create: folderBucket }];
