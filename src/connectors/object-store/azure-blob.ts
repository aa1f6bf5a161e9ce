import { randomUUID } from "node:crypto";
import type { Readable } from "node:stream";
import { setTimeout as pause } from "node:timers/promises";
import type { BlobGetPropertiesResponse, BlobItem, BlobServiceClient, BlockBlobClient } from "@azure/storage-blob";
import { TriplineError } from "../../model/problem.ts";
import type { FileContent, Host } from "../../plugin/ports.ts";
import { type AzureConnection, azureConnectionFields, azureServiceClient, blobEndpoint } from "../azure.ts";
import { cachedClient, settingsOf } from "../client-cache.ts";
import { cloudRequest, guardBody, hasStatus, type RequestLimits, TRANSFER_PATIENCE } from "../cloud-request.ts";
import { hasOrigin, originMetadata, quote, unquote, wholeSeconds } from "./cloud-objects.ts";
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
import { wholeOrParts } from "./parts.ts";

const COPY_POLL_MS = 1000;

export async function openAzureBlob(
  host: Host,
  connection: AzureConnection,
  container: string,
  signal?: AbortSignal,
): Promise<ObjectStore> {
  const service = await cachedClient(host, ["azure-blob", settingsOf(azureConnectionFields, connection)], async () => {
    const sdk = await import("@azure/storage-blob");
    const classes = { Service: sdk.BlobServiceClient, SharedKey: sdk.StorageSharedKeyCredential };
    return azureServiceClient(classes, connection, blobEndpoint(connection));
  });
  return new AzureBlobStore(service, container, { timeout: connection.requestTimeout, signal });
}

class AzureBlobStore implements ObjectStore {
  readonly seekable = false;
  readonly isArchiveOf = hasOrigin;
  private readonly transferLimits: RequestLimits;

  constructor(
    private readonly service: BlobServiceClient,
    readonly bucket: string,
    private readonly limits: RequestLimits,
  ) {
    this.transferLimits = { ...limits, timeout: limits.timeout * TRANSFER_PATIENCE };
  }

  address(key: string): string {
    return `az://${this.bucket}/${key}`;
  }

  list({ prefix = "", delimiter }: Listing = {}): AsyncGenerator<StoredObject[]> {
    return this.pages({ prefix, delimiter });
  }

  async stat(key: string, versionId?: string): Promise<StoredObject | undefined> {
    const properties = await this.properties(this.bucket, key, versionId);
    return properties && fetchedBlob(key, properties);
  }

  async findKept(object: StoredObject): Promise<StoredObject | undefined> {
    try {
      // Oldest first, and a page may be short or empty, so the version can be on any of them.
      for await (const page of this.pages({ prefix: object.key, includeVersions: true })) {
        const versions = page.filter(({ key }) => key === object.key);
        const kept = versions.find((each) => each.versionId && versionOf(each) === versionOf(object));
        if (kept || versions.length < page.length) return kept;
      }
      return undefined;
    } catch (error) {
      // Data Lake accounts keep no versions, and refuse the question.
      if (hasStatus(error, 400, 403, 409)) return undefined;
      throw error;
    }
  }

  async read(key: string, { etag, versionId }: Pin = {}): ReturnType<ObjectStore["read"]> {
    const action = `read ${this.address(key)}`;
    const blob = this.blob(this.bucket, key, versionId);
    try {
      const reply = await cloudRequest(action, this.limits, (abortSignal) =>
        blob.download(0, undefined, { conditions: matching(etag), abortSignal }),
      );
      return {
        object: fetchedBlob(key, reply),
        body: guardBody(action, reply.readableStreamBody as Readable, this.limits),
      };
    } catch (error) {
      if (isOtherVersion(error)) return undefined;
      throw error;
    }
  }

  async write(
    key: string,
    content: FileContent,
    { size, contentType, metadata, tags, tier }: WriteOptions = {},
  ): Promise<Pin> {
    const blob = this.blob(this.bucket, key);
    const options = { blobHTTPHeaders: { blobContentType: contentType }, metadata, tags, tier };
    const send = <Reply>(request: (abortSignal: AbortSignal) => Promise<Reply>): Promise<Reply> =>
      cloudRequest(`write ${this.address(key)}`, this.transferLimits, request);
    const written = ({ etag, versionId }: Pin): Pin => ({ etag: unquote(etag), versionId });

    const body = await wholeOrParts(content, size);
    if (Buffer.isBuffer(body)) {
      return written(await send((abortSignal) => blob.upload(body, body.length, { ...options, abortSignal })));
    }
    const blocks = await body(async (part) => {
      // Random, so that two writers of one blob cannot mix their blocks.
      const id = btoa(randomUUID());
      await send((abortSignal) => blob.stageBlock(id, part, part.length, { abortSignal }));
      return id;
    });
    return written(await send((abortSignal) => blob.commitBlockList(blocks, { ...options, abortSignal })));
  }

  async copy({ bucket, object }: CopySource, key: string, archiveOf?: StoredObject): Promise<boolean> {
    const taken = archiveOf && (await this.properties(this.bucket, key));
    if (taken) {
      // Azure copies in the background, so an earlier attempt may have left a copy that is unfinished or failed.
      if (!hasOrigin({ ...fetchedBlob(key, taken), size: archiveOf.size }, archiveOf)) return false;
      if (taken.copyStatus === "pending") throw stillCopying(this.address(key));
      if ((taken.copyStatus ?? "success") === "success") return taken.contentLength === archiveOf.size;
    }

    const from = `az://${bucket}/${object.key}`;
    const source = await this.properties(bucket, object.key, object.versionId);
    if (!source || unquote(source.etag) !== object.etag) throw versionGone(from);
    const sourceBlob = this.blob(bucket, object.key, object.versionId);
    const options = {
      metadata: { ...source.metadata, ...(archiveOf && originMetadata(archiveOf)) },
      sourceConditions: matching(object.etag),
      conditions: archiveOf && !taken ? { ifNoneMatch: "*" } : matching(taken && unquote(taken.etag)),
      tags: source.tagCount ? await this.tagsOf(sourceBlob) : undefined,
    };
    const target = this.blob(this.bucket, key);
    const copying = await cloudRequest(`copy ${from} to ${this.address(key)}`, this.transferLimits, (abortSignal) =>
      target.beginCopyFromURL(sourceBlob.url, { ...options, abortSignal }),
    );
    if (!copying.isDone()) await this.copyFinished(key);
    return true;
  }

  async delete(key: string, etag?: string): Promise<Removal> {
    const blob = this.blob(this.bucket, key);
    try {
      await cloudRequest(`delete ${this.address(key)}`, this.limits, (abortSignal) =>
        blob.delete({ conditions: matching(etag), abortSignal }),
      );
    } catch (error) {
      if (!isOtherVersion(error)) throw error;
    }
    return {};
  }

  async create(): Promise<void> {
    await cloudRequest(`create ${this.address("")}`, this.limits, (abortSignal) =>
      this.service.getContainerClient(this.bucket).createIfNotExists({ abortSignal }),
    );
  }

  // The SDK's own poller waits for ever on a copy that was aborted or overwritten.
  private async copyFinished(key: string): Promise<void> {
    for (;;) {
      const { copyStatus = "removed", copyStatusDescription = "" } = (await this.properties(this.bucket, key)) ?? {};
      if (copyStatus === "success") return;
      if (copyStatus !== "pending") {
        throw new TriplineError("storage.copy-failed", {
          problem: `Azure's copy to ${this.address(key)} ended as ${copyStatus}. ${copyStatusDescription}`.trim(),
          kind: "unavailable",
        });
      }
      await pause(COPY_POLL_MS, undefined, { signal: this.limits.signal });
    }
  }

  /** A copy does not bring them along. They take a permission that the usual roles lack, and a move must work without. */
  private async tagsOf(blob: BlockBlobClient): Promise<Record<string, string> | undefined> {
    try {
      const action = `read the tags of az://${blob.containerName}/${blob.name}`;
      return (await cloudRequest(action, this.limits, (abortSignal) => blob.getTags({ abortSignal }))).tags;
    } catch (error) {
      if (hasStatus(error, 403)) return undefined;
      throw error;
    }
  }

  private async *pages(query: {
    prefix: string;
    delimiter?: string;
    includeVersions?: boolean;
  }): AsyncGenerator<StoredObject[], undefined> {
    const { prefix, delimiter, includeVersions } = query;
    const container = this.service.getContainerClient(this.bucket);
    let continuationToken: string | undefined;
    do {
      const page = await cloudRequest(`list ${this.address(prefix)}`, this.limits, async (abortSignal) => {
        // Only its metadata tells a Data Lake folder from an empty file, and only its copy's status an unfinished blob.
        const details = { includeMetadata: true, includeCopy: true, includeVersions };
        const options = { ...details, prefix: prefix || undefined, abortSignal };
        const blobs = delimiter ? container.listBlobsByHierarchy(delimiter, options) : container.listBlobsFlat(options);
        const { value } = await blobs.byPage({ continuationToken }).next();
        return value as { segment: { blobItems: BlobItem[] }; continuationToken?: string };
      });
      yield page.segment.blobItems.map(listedBlob);
      continuationToken = page.continuationToken;
    } while (continuationToken);
  }

  private blob(container: string, key: string, versionId?: string): BlockBlobClient {
    // A URL would resolve such a name to some other blob.
    if (/^$|(^|[/\\])\.{1,2}([/\\]|$)/.test(key)) throw badKey(`az://${container}/${key}`);
    const blob = this.service.getContainerClient(container).getBlockBlobClient(key);
    return versionId ? blob.withVersion(versionId).getBlockBlobClient() : blob;
  }

  private async properties(
    container: string,
    key: string,
    versionId?: string,
  ): Promise<BlobGetPropertiesResponse | undefined> {
    const address = `az://${container}/${key}`;
    const blob = this.blob(container, key, versionId);
    try {
      return await cloudRequest(`look at ${address}`, this.limits, (abortSignal) =>
        blob.getProperties({ abortSignal }),
      );
    } catch (error) {
      if (isOtherVersion(error)) return undefined;
      const isBadName = hasStatus(error, 400) && /^(InvalidUri|OutOfRangeInput)$/.test(error.reason ?? "");
      throw isBadName ? badKey(address, error) : error;
    }
  }
}

function matching(etag: string | undefined): { ifMatch?: string } {
  return { ifMatch: quote(etag) };
}

// A lease also gives 412, and a missing container 404. Neither says anything about the blob.
function isOtherVersion(error: unknown): boolean {
  return hasStatus(error, 404, 412) && !/^(ContainerNotFound|Lease)/.test(error.reason ?? "");
}

function stillCopying(address: string): TriplineError {
  return new TriplineError("storage.still-copying", {
    problem: `Azure is still copying to ${address}.`,
    kind: "unavailable",
  });
}

function listedBlob({ name, properties, metadata, versionId }: Omit<BlobItem, "deleted" | "snapshot">): StoredObject {
  return {
    key: name,
    etag: unquote(properties.etag),
    // A blob that is still being copied to has no content to read yet, whatever length it claims.
    size: properties.copyStatus === "pending" ? 0 : (properties.contentLength ?? 0),
    modifiedAt: wholeSeconds(properties.lastModified),
    isFolder: name.endsWith("/") || metadata?.hdi_isfolder === "true",
    versionId,
    contentType: properties.contentType,
    metadata,
  };
}

function fetchedBlob(name: string, reply: Omit<BlobGetPropertiesResponse, "_response">): StoredObject {
  const { etag = "", lastModified = new Date(0), contentLength, contentType, copyStatus, metadata, versionId } = reply;
  const properties = { etag, lastModified, contentLength, contentType, copyStatus };
  return listedBlob({ name, properties, metadata, versionId });
}
