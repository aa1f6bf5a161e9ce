import type { Readable } from "node:stream";
import { TriplineError } from "../../model/problem.ts";
import type { FileContent } from "../../plugin/ports.ts";

/** One version of one object. */
export interface StoredObject {
  key: string;
  /** Without quotes. */
  etag: string;
  size: number;
  /** Epoch milliseconds. The clouds give whole seconds. */
  modifiedAt: number;
  /** A placeholder that only stands for a folder. */
  isFolder?: boolean;
  /** The rest is not known to every listing. */
  versionId?: string;
  contentType?: string;
  metadata?: Record<string, string>;
  owner?: { id?: string; displayName?: string };
}

export interface Listing {
  prefix?: string;
  /** Lets the store leave out keys that hold this text after the prefix. */
  delimiter?: string;
  /** Start after this key. Only for a store that is `seekable`. */
  after?: string;
  /** Prefixes that the caller will ignore, which a store may use to save work. */
  except?: string[];
}

/** Picks a version. With neither key set, the current one. */
export type Pin = Partial<Pick<StoredObject, "etag" | "versionId">>;

export interface WriteOptions {
  /** Lets a store pick parts large enough for an object of more than 80 GB. */
  size?: number;
  contentType?: string;
  metadata?: Record<string, string>;
  tags?: Record<string, string>;
  /** S3's storage class or Azure's access tier. */
  tier?: string;
  acl?: string;
}

/** An object in another bucket, or the same one, of the same service. */
export interface CopySource {
  bucket: string;
  object: StoredObject;
}

export interface Removal {
  versionId?: string;
  deleteMarker?: boolean;
}

/** One S3 bucket, Azure container or local folder. Every request has a timeout, and bodies are streamed. */
export interface ObjectStore {
  readonly bucket: string;
  /** Whether a listing can start at any key, so that several ranges can be listed at once. */
  readonly seekable: boolean;
  /** Such as `s3://bucket/key`. */
  address(key: string): string;
  /** Pages, usually in the order of `compareKeys`. A page may be empty. */
  list(listing?: Listing): AsyncIterable<StoredObject[]>;
  /** Undefined when there is no such object. */
  stat(key: string, versionId?: string): Promise<StoredObject | undefined>;
  /** An overwritten or deleted version, if the store keeps those and lets us see them. */
  findKept(object: StoredObject): Promise<StoredObject | undefined>;
  /** Undefined when there is no such object, or it is not the pinned version. */
  read(key: string, pin?: Pin): Promise<{ object: StoredObject; body: Readable } | undefined>;
  /** All or nothing, and durable once it resolves. */
  write(key: string, content: FileContent, options?: WriteOptions): Promise<Pin>;
  /**
   * Copies exactly the source's version to `key` in this store. With `archiveOf` it overwrites nothing, and the copy
   * is later known to `isArchiveOf`. Gives false if `key` holds other content.
   */
  copy(source: CopySource, key: string, archiveOf?: StoredObject): Promise<boolean>;
  isArchiveOf(candidate: StoredObject, original: StoredObject): boolean;
  /** Succeeds if the object is absent. With `etag` it leaves any other version, where the service honours that. */
  delete(key: string, etag?: string): Promise<Removal>;
  /** Makes the bucket unless it exists. */
  create(): Promise<void>;
}

export function versionOf({ size, modifiedAt, etag }: StoredObject): string {
  return `${size}/${modifiedAt}/${etag}`;
}

const HIGH_CHARACTER = /[\ud800-\uffff]/;

/** The order of S3's listings and of our marks: by UTF-8 bytes, which JavaScript's `<` does not always match. */
export function compareKeys(first: string, second: string): number {
  // The two orders differ only where a surrogate meets a character above the surrogates.
  if (HIGH_CHARACTER.test(first) && HIGH_CHARACTER.test(second))
    return Buffer.compare(Buffer.from(first), Buffer.from(second));
  return first < second ? -1 : Number(first !== second);
}

/**
 * A direct look, comparable with a version that is `known` from a listing. Some stores round an object's time one way
 * in a listing and the other way in a look, which would pass for the same bytes being written a second later.
 */
export async function currentVersion(
  store: ObjectStore,
  key: string,
  known?: StoredObject,
): Promise<StoredObject | undefined> {
  const current = await store.stat(key);
  if (!current || current.etag !== known?.etag) return current;
  if (Math.abs(current.modifiedAt - known.modifiedAt) !== 1000) return current;
  return (await listedVersion(store, key)) === versionOf(known)
    ? { ...current, modifiedAt: known.modifiedAt }
    : current;
}

async function listedVersion(store: ObjectStore, key: string): Promise<string | undefined> {
  for await (const page of store.list({ prefix: key })) {
    const listed = page.find((object) => object.key === key);
    if (listed) return versionOf(listed);
  }
  return undefined;
}

/** Deletes this version and no other. It looks first, because some stores ignore a condition on a delete. */
export async function deleteVersion(store: ObjectStore, object: StoredObject): Promise<void> {
  const current = await currentVersion(store, object.key, object);
  if (current && versionOf(current) === versionOf(object)) await store.delete(object.key, object.etag);
}

export function versionGone(address: string): TriplineError {
  return new TriplineError("storage.version-gone", {
    problem: `That version of ${address} is gone: the object has been overwritten or deleted.`,
    fix: "Give each upload a name of its own, or turn on versioning, to keep every version readable.",
    kind: "not-found",
  });
}

export function badKey(address: string, cause?: unknown): TriplineError {
  return new TriplineError("storage.bad-key", { problem: `${address} is not a name that this store accepts.`, cause });
}
