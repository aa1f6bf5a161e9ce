// How S3 words an object, in its answers and in our requests.
import type * as S3 from "@aws-sdk/client-s3";
import { hasOrigin, unquote, wholeSeconds } from "./cloud-objects.ts";
import type { CopySource, StoredObject } from "./object-store.ts";

/** How S3 writes a key in listings and notifications. Throws a URIError on a broken escape. */
export function decodeS3Key(encoded: string): string {
  return /[%+]/.test(encoded) ? decodeURIComponent(encoded.replaceAll("+", " ")) : encoded;
}

// On S3, unlike Azure, an equal ETag means equal content.
export function isArchiveOf(candidate: StoredObject, original: StoredObject): boolean {
  return (candidate.etag === original.etag && candidate.size === original.size) || hasOrigin(candidate, original);
}

export function listedObject(
  { Key = "", ETag, Size = 0, LastModified, Owner }: S3._Object,
  encoding?: string,
): StoredObject {
  const key = encoding === "url" ? decodeS3Key(Key) : Key;
  return {
    key,
    etag: unquote(ETag),
    size: Size,
    modifiedAt: wholeSeconds(LastModified),
    isFolder: key.endsWith("/"),
    owner: Owner && { id: Owner.ID, displayName: Owner.DisplayName },
  };
}

export function fetchedObject(key: string, head: S3.HeadObjectOutput): StoredObject {
  return {
    ...listedObject({ Key: key, ETag: head.ETag, Size: head.ContentLength, LastModified: head.LastModified }),
    versionId: head.VersionId === "null" ? undefined : head.VersionId,
    contentType: head.ContentType,
    metadata: head.Metadata,
  };
}

export function copySourcePath({ bucket, object: { key, versionId } }: CopySource): string {
  // An access point is named by its ARN.
  const container = bucket.startsWith("arn:") ? `${bucket}/object` : bucket;
  const path = `${container}/${key.split("/").map(encodeURIComponent).join("/")}`;
  return versionId ? `${path}?versionId=${encodeURIComponent(versionId)}` : path;
}
