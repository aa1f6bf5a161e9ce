import { hash } from "node:crypto";
import type { Readable } from "node:stream";
import type * as S3 from "@aws-sdk/client-s3";
import { TriplineError } from "../../model/problem.ts";
import type { FileContent, Host } from "../../plugin/ports.ts";
import { FALLBACK_REGION } from "../aws.ts";
import { cloudRequest, guardBody, hasStatus, type RequestLimits, TRANSFER_PATIENCE } from "../cloud-request.ts";
import { mapInParallel } from "../in-parallel.ts";
import { folderOf } from "./archive.ts";
import { originMetadata, quote, unquote } from "./cloud-objects.ts";
import {
  badKey,
  type CopySource,
  type Listing,
  type ObjectStore,
  type Pin,
  type Removal,
  type StoredObject,
  versionGone,
  versionOf,
  type WriteOptions,
} from "./object-store.ts";
import { PARTS_AT_ONCE, partSizeFor, type SendParts, wholeOrParts } from "./parts.ts";
import { type S3Connection, s3Client } from "./s3-connection.ts";
import { copySourcePath, fetchedObject, isArchiveOf, listedObject } from "./s3-objects.ts";

// One request may copy 5 GB, but smaller ones end within their deadline and run side by side.
const COPY_PART_SIZE = 256 * 1024 * 1024;

type Creation = Omit<S3.CreateMultipartUploadRequest, "Bucket" | "Key">;
type PartRequest = Pick<S3.UploadPartRequest, "Bucket" | "Key" | "UploadId" | "PartNumber">;

export async function openS3(
  host: Host,
  connection: S3Connection,
  bucket: string,
  signal?: AbortSignal,
): Promise<ObjectStore> {
  const client = await s3Client(host, connection);
  return new S3Store(client, connection, bucket, { timeout: connection.requestTimeout, signal });
}

class S3Store implements ObjectStore {
  readonly seekable: boolean;
  readonly isArchiveOf = isArchiveOf;
  private readonly isDirectoryBucket: boolean;
  private readonly where: Pick<S3.HeadObjectRequest, "Bucket" | "RequestPayer" | "ExpectedBucketOwner">;
  private readonly transferLimits: RequestLimits;

  constructor(
    private readonly client: S3.S3,
    { requestPayer, expectedBucketOwner }: S3Connection,
    readonly bucket: string,
    private readonly limits: RequestLimits,
  ) {
    // The second ending is that of an access point to one.
    this.isDirectoryBucket = /--xa?-s3$/.test(bucket);
    this.seekable = !this.isDirectoryBucket;
    this.where = {
      Bucket: bucket,
      RequestPayer: requestPayer ? "requester" : undefined,
      ExpectedBucketOwner: expectedBucketOwner,
    };
    this.transferLimits = { ...limits, timeout: limits.timeout * TRANSFER_PATIENCE };
  }

  address(key: string): string {
    return `s3://${this.bucket}/${key}`;
  }

  async *list({ prefix = "", delimiter, after }: Listing = {}): AsyncGenerator<StoredObject[]> {
    // A directory bucket lists only whole folders, in no order, and knows no delimiter but the slash.
    const range = this.isDirectoryBucket
      ? { Prefix: folderOf(prefix), Delimiter: delimiter === "/" ? delimiter : undefined }
      : { Prefix: prefix, Delimiter: delimiter, StartAfter: after };
    const request: S3.ListObjectsV2Request = {
      ...this.where,
      ...range,
      // XML cannot carry every character that a key can.
      EncodingType: "url",
    };
    do {
      const page = await cloudRequest(`list ${this.address(prefix)}`, this.limits, (abortSignal) =>
        this.client.listObjectsV2(request, { abortSignal }),
      );
      const objects = (page.Contents ?? []).map((entry) => listedObject(entry, page.EncodingType));
      yield range.Prefix === prefix ? objects : objects.filter(({ key }) => key.startsWith(prefix));
      if (page.IsTruncated && !page.NextContinuationToken) throw cutShort(this.address(prefix));
      request.ContinuationToken = page.IsTruncated ? page.NextContinuationToken : undefined;
    } while (request.ContinuationToken);
  }

  async stat(key: string, versionId?: string): Promise<StoredObject | undefined> {
    const head = await this.head(this.bucket, key, versionId);
    return head && fetchedObject(key, head);
  }

  async findKept(object: StoredObject): Promise<StoredObject | undefined> {
    const request: S3.ListObjectVersionsRequest = { ...this.where, Prefix: object.key, EncodingType: "url" };
    try {
      const page = await cloudRequest(`list the versions of ${this.address(object.key)}`, this.limits, (abortSignal) =>
        this.client.listObjectVersions(request, { abortSignal }),
      );
      return page.Versions?.filter(({ VersionId }) => VersionId !== "null")
        .map((entry) => ({ ...listedObject(entry, page.EncodingType), versionId: entry.VersionId }))
        .find((kept) => kept.key === object.key && versionOf(kept) === versionOf(object));
    } catch (error) {
      if (hasStatus(error, 400, 403, 405, 501)) return undefined;
      throw error;
    }
  }

  async read(key: string, { etag, versionId }: Pin = {}): ReturnType<ObjectStore["read"]> {
    const action = `read ${this.address(key)}`;
    const request = { ...this.where, Key: key, VersionId: versionId, IfMatch: quote(etag) };
    try {
      const reply = await cloudRequest(action, this.limits, (abortSignal) =>
        this.client.getObject(request, { abortSignal }),
      );
      const object = fetchedObject(key, reply);
      const body = guardBody(action, reply.Body as Readable, this.limits);
      if (etag === undefined || etag === object.etag) return { object, body };
      body.destroy();
      return undefined;
    } catch (error) {
      if (hasStatus(error, 404, 412) && error.reason !== "NoSuchBucket") return undefined;
      throw error;
    }
  }

  async write(key: string, content: FileContent, options: WriteOptions = {}): Promise<Pin> {
    const action = `write ${this.address(key)}`;
    const creation: Creation = {
      ContentType: options.contentType,
      Metadata: options.metadata,
      Tagging: options.tags && tagging(Object.entries(options.tags)),
      StorageClass: options.tier as S3.StorageClass | undefined,
      ACL: options.acl as S3.ObjectCannedACL | undefined,
    };
    // A bucket with Object Lock takes nothing without a digest, and a directory bucket takes none of this kind.
    const payload = (Body: Buffer): Pick<S3.PutObjectCommandInput, "Body" | "ContentMD5"> => ({
      Body,
      ContentMD5: this.isDirectoryBucket ? undefined : hash("md5", Body, "base64"),
    });
    const body = await wholeOrParts(content, options.size);
    const reply = Buffer.isBuffer(body)
      ? await cloudRequest(action, this.transferLimits, (abortSignal) =>
          this.client.putObject({ ...this.where, ...creation, ...payload(body), Key: key }, { abortSignal }),
        )
      : await this.assemble({ action, key, creation, parts: body }, async (part, bytes, abortSignal) => {
          return (await this.client.uploadPart({ ...part, ...payload(bytes) }, { abortSignal })).ETag;
        });
    return { etag: unquote(reply.ETag), versionId: reply.VersionId };
  }

  async copy({ bucket, object }: CopySource, key: string, archiveOf?: StoredObject): Promise<boolean> {
    const taken = archiveOf && (await this.stat(key));
    if (taken) return isArchiveOf(taken, archiveOf);

    const from = `s3://${bucket}/${object.key}`;
    const action = `copy ${from} to ${this.address(key)}`;
    const head = await this.head(bucket, object.key, object.versionId);
    if (!head || unquote(head.ETag) !== object.etag) throw versionGone(from);
    const creation: Creation = {
      CacheControl: head.CacheControl,
      ContentDisposition: head.ContentDisposition,
      ContentEncoding: head.ContentEncoding,
      ContentLanguage: head.ContentLanguage,
      ContentType: head.ContentType,
      Metadata: { ...head.Metadata, ...(archiveOf && originMetadata(archiveOf)) },
    };
    const source = { CopySource: copySourcePath({ bucket, object }), CopySourceIfMatch: quote(object.etag) };
    const IfNoneMatch = archiveOf && "*";

    if (object.size <= COPY_PART_SIZE) {
      const request = { ...this.where, ...creation, ...source, Key: key, IfNoneMatch };
      await cloudRequest(action, this.transferLimits, (abortSignal) =>
        this.client.copyObject({ ...request, MetadataDirective: "REPLACE" }, { abortSignal }),
      );
    } else {
      // Unlike a whole copy, one in parts does not bring the tags along.
      if (head.TagCount) creation.Tagging = await this.taggingOf({ bucket, object });
      const parts: SendParts<string> = (send) => mapInParallel(byteRanges(object.size), PARTS_AT_ONCE, send);
      await this.assemble({ action, key, creation, parts, IfNoneMatch }, async (part, CopySourceRange, abortSignal) => {
        const reply = await this.client.uploadPartCopy({ ...part, ...source, CopySourceRange }, { abortSignal });
        return reply.CopyPartResult?.ETag;
      });
    }
    return true;
  }

  async delete(key: string, etag?: string): Promise<Removal> {
    try {
      const reply = await cloudRequest(`delete ${this.address(key)}`, this.limits, (abortSignal) =>
        this.client.deleteObject({ ...this.where, Key: key, IfMatch: quote(etag) }, { abortSignal }),
      );
      return { versionId: reply.VersionId, deleteMarker: reply.DeleteMarker };
    } catch (error) {
      if (hasStatus(error, 404, 412) && error.reason !== "NoSuchBucket") return {};
      // A store that knows no conditions on a delete may refuse one rather than ignore it.
      if (etag && hasStatus(error, 501)) return this.delete(key);
      throw error;
    }
  }

  async create(): Promise<void> {
    const region = (await this.client.config.region()) as S3.BucketLocationConstraint;
    const CreateBucketConfiguration = String(region) === FALLBACK_REGION ? undefined : { LocationConstraint: region };
    try {
      await cloudRequest(`create ${this.address("")}`, this.limits, (abortSignal) =>
        this.client.createBucket({ Bucket: this.bucket, CreateBucketConfiguration }, { abortSignal }),
      );
    } catch (error) {
      if (!hasStatus(error, 409) || error.reason !== "BucketAlreadyOwnedByYou") throw error;
    }
  }

  private async head(Bucket: string, Key: string, VersionId?: string): Promise<S3.HeadObjectOutput | undefined> {
    const address = `s3://${Bucket}/${Key}`;
    try {
      return await cloudRequest(`look at ${address}`, this.limits, (abortSignal) =>
        this.client.headObject({ ...this.where, Bucket, Key, VersionId }, { abortSignal }),
      );
    } catch (error) {
      if (hasStatus(error, 404)) return undefined;
      // The answer to a HEAD has no body, and 400 may also mean an expired token. Only an odd key gets the blame.
      if (hasStatus(error, 400) && /(^|\/)\.{0,2}\/|(^|\/)\.{1,2}$|[^/]{256}/.test(Key)) throw badKey(address, error);
      throw error;
    }
  }

  private async taggingOf({ bucket: Bucket, object: { key: Key, versionId: VersionId } }: CopySource): Promise<string> {
    const { TagSet = [] } = await cloudRequest(`read the tags of s3://${Bucket}/${Key}`, this.limits, (abortSignal) =>
      this.client.getObjectTagging({ ...this.where, Bucket, Key, VersionId }, { abortSignal }),
    );
    return tagging(TagSet.map(({ Key = "", Value = "" }) => [Key, Value]));
  }

  /** Makes an object from parts, each sent by `sendPart`, which gives the part's ETag. */
  private async assemble<Part>(
    plan: {
      action: string;
      key: string;
      creation: Creation;
      parts: SendParts<Part>;
      IfNoneMatch?: string;
    },
    sendPart: (request: PartRequest, part: Part, abortSignal: AbortSignal) => Promise<string | undefined>,
  ): Promise<S3.CompleteMultipartUploadOutput> {
    const { action, key, creation, parts, IfNoneMatch } = plan;
    const { UploadId } = await cloudRequest(action, this.limits, (abortSignal) =>
      this.client.createMultipartUpload({ ...this.where, ...creation, Key: key }, { abortSignal }),
    );
    const upload = { ...this.where, Key: key, UploadId };
    try {
      const Parts = await parts(async (part, index) => {
        const request = { ...upload, PartNumber: index + 1 };
        const ETag = await cloudRequest(action, this.transferLimits, (signal) => sendPart(request, part, signal));
        return { PartNumber: request.PartNumber, ETag };
      });
      return await cloudRequest(action, this.transferLimits, (abortSignal) =>
        this.client.completeMultipartUpload({ ...upload, IfNoneMatch, MultipartUpload: { Parts } }, { abortSignal }),
      );
    } catch (error) {
      // Abandoned parts are billed. Failing to remove them must not hide the first error.
      await cloudRequest(action, { timeout: this.limits.timeout }, (abortSignal) =>
        this.client.abortMultipartUpload(upload, { abortSignal }),
      ).catch(() => {});
      throw error;
    }
  }
}

function tagging(tags: [name: string, value: string][]): string {
  return new URLSearchParams(tags).toString();
}

function cutShort(address: string): TriplineError {
  return new TriplineError("storage.listing-cut-short", {
    problem: `The store says that ${address} holds more objects, but not how to list them.`,
    fix: "Check that it supports ListObjectsV2.",
    kind: "unavailable",
  });
}

function* byteRanges(size: number): Generator<string> {
  const partSize = partSizeFor(size, COPY_PART_SIZE);
  for (let start = 0; start < size; start += partSize) yield `bytes=${start}-${Math.min(start + partSize, size) - 1}`;
}
