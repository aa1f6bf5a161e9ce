import { createHash } from "node:crypto";
import type { FileContent } from "../../plugin/ports.ts";
import { type StoredObject, versionOf } from "./object-store.ts";

const MiB = 1024 * 1024;
const SMALLEST_PART = 8 * MiB;
const MOST_PARTS = 10_000;
export const PARTS_AT_ONCE = 4;

// A copy may get another ETag, so it says in its metadata which version it was made from.
const ORIGIN = "tripline_origin";

export function unquote(etag = ""): string {
  return etag.replaceAll('"', "");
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

export function isArchiveOf(candidate: StoredObject, original: StoredObject): boolean {
  if (candidate.size !== original.size) return false;
  return candidate.etag === original.etag || candidate.metadata?.[ORIGIN] === originMetadata(original)[ORIGIN];
}

export function partSizeFor(size = 0, smallest = SMALLEST_PART): number {
  return Math.max(smallest, Math.ceil(size / MOST_PARTS));
}

/** Content that fits one request, or else its parts, all but the last of the same size. */
export async function wholeOrParts(content: FileContent, size?: number): Promise<Buffer | AsyncIterable<Buffer>> {
  const partSize = partSizeFor(size);
  const parts = cut(typeof content === "string" || content instanceof Uint8Array ? [content] : content, partSize);
  const { value: first = Buffer.alloc(0) } = await parts.next();
  if (first.length < partSize) return first;
  return (async function* () {
    yield first;
    yield* parts;
  })();
}

async function* cut(
  chunks: AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>,
  partSize: number,
): AsyncGenerator<Buffer, undefined> {
  let pieces: Uint8Array[] = [];
  let length = 0;
  for await (const chunk of chunks) {
    let rest = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    while (length + rest.length >= partSize) {
      const part = Buffer.concat([...pieces, rest], partSize);
      rest = rest.subarray(partSize - length);
      pieces = [];
      length = 0;
      yield part;
    }
    pieces.push(rest);
    length += rest.length;
  }
  if (length > 0) yield Buffer.concat(pieces);
}
