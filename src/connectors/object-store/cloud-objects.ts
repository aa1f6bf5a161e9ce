import { createHash } from "node:crypto";
import { type StoredObject, versionOf } from "./object-store.ts";

// A copy may get another ETag, so it says in its metadata which version it was made from.
const ORIGIN = "tripline_origin";

export function quote(etag: string | undefined): string | undefined {
  return etag && `"${etag}"`;
}

export function unquote(etag = ""): string {
  return etag.startsWith('"') ? etag.slice(1, -1) : etag;
}

/** Some stores give milliseconds in a listing and seconds in a direct look, and the two have to agree. */
export function wholeSeconds(time: Date | undefined): number {
  return Math.floor((time?.getTime() ?? 0) / 1000) * 1000;
}

export function originMetadata(original: StoredObject): Record<string, string> {
  return {
    [ORIGIN]: createHash("sha256")
      .update(`${original.key}\n${versionOf(original)}`)
      .digest("hex"),
  };
}

export function hasOrigin({ size, metadata }: StoredObject, original: StoredObject): boolean {
  return size === original.size && metadata?.[ORIGIN] === originMetadata(original)[ORIGIN];
}
