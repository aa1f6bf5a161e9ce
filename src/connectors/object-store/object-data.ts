import { posix } from "node:path";
import { z } from "zod";
import type { Data } from "../../model/value.ts";
import type { StoredObject } from "./object-store.ts";

/** What is kept of an object in an event or a task's outputs. */
export interface ObjectRecord extends Data {
  key: string;
  etag: string;
  size: number;
  lastModified: string;
  versionId?: string;
  uri?: string;
}

export function recordOf({ key, etag, size, modifiedAt, versionId, owner }: StoredObject): ObjectRecord {
  const lastModified = new Date(modifiedAt).toISOString().replace(".000Z", "Z");
  return { key, etag, size, lastModified, versionId, owner };
}

export function objectOf({ key, etag, size, lastModified, versionId }: ObjectRecord): StoredObject {
  return { key, etag, size, modifiedAt: Date.parse(lastModified), versionId };
}

const sharedFields = {
  uri: z.string().optional().describe("The content, as a file that tasks can read."),
  key: z.string().describe("The whole path in the bucket, container or folder."),
  etag: z.string().describe("Changes with the content."),
  size: z.int().describe("In bytes."),
  lastModified: z.string().describe("When it was written, in UTC."),
  versionId: z.string().optional().describe("Where the store keeps versions and has named this one."),
  fileName: z.string().describe("The last part of the key."),
  folderPath: z.string().describe("The bucket, container or watched folder, then the key's folders."),
};

/** How templates see an object of one kind of store. */
export interface ObjectView {
  schema: z.ZodObject;
  show(bucket: string, record: ObjectRecord): Data;
}

function sharedView(bucket: string, record: ObjectRecord): Data & { fileName: string; folderPath: string } {
  const slash = record.key.lastIndexOf("/");
  const folderPath = slash === -1 ? bucket : `${bucket}/${record.key.slice(0, slash)}`;
  return { ...record, fileName: record.key.slice(slash + 1), folderPath };
}

export const s3View: ObjectView = {
  schema: z.object({
    ...sharedFields,
    bucket: z.string().describe("The bucket."),
    owner: z.record(z.string(), z.string()).nullable().describe("Its `id` and `displayName`, if the store lists them."),
  }),
  show: (bucket, record) => ({ ...sharedView(bucket, record), bucket, owner: record.owner ?? null }),
};

export const blobView: ObjectView = {
  schema: z.object({
    ...sharedFields,
    container: z.string().describe("The container."),
    name: z.string().describe("The same as `key`."),
    eTag: z.string().describe("The same as `etag`."),
  }),
  show: (container, record) => ({ ...sharedView(container, record), container, name: record.key, eTag: record.etag }),
};

export const fileView: ObjectView = {
  schema: z.object({
    ...sharedFields,
    name: z.string().describe("The same as `fileName`."),
    localPath: z.string().describe("Where the file was when it fired."),
    parent: z.string().describe("The same as `folderPath`."),
    modifiedDate: z.string().describe("The same as `lastModified`."),
  }),
  show(folder, record) {
    const view = sharedView(folder, record);
    const localPath = `${folder}/${record.key}`;
    return { ...view, name: view.fileName, localPath, parent: view.folderPath, modifiedDate: record.lastModified };
  },
};

// A file system takes 255 bytes, and a character takes up to three.
const LONGEST_NAME = 80;

/** A name in our own storage for the object at `index` of a list. It keeps the extension, and is safe on any disk. */
export function localName(index: number, key: string): string {
  const name = posix.basename(key).replace(/[\\\0]/g, "_");
  const fitting = Buffer.byteLength(name) > 240 ? name.slice(-LONGEST_NAME).toWellFormed() : name;
  return `${index}/${/^\.{0,2}$/.test(fitting) ? "file" : fitting}`;
}
