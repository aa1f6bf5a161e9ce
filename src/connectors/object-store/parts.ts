import type { FileContent } from "../../plugin/ports.ts";
import { mapInParallel } from "../in-parallel.ts";

const SMALLEST_PART = 8 * 1024 * 1024;
const MOST_PARTS = 10_000;
export const PARTS_AT_ONCE = 4;

/** Sends every part, a few at once, and gives the results in order. A part's bytes are valid until its send resolves. */
export type SendParts<Part> = <Result>(send: (part: Part, index: number) => Promise<Result>) => Promise<Result[]>;

export function partSizeFor(size = 0, smallest = SMALLEST_PART): number {
  return Math.max(smallest, Math.ceil(size / MOST_PARTS));
}

/** Content that fits one request, or else its parts, all but the last of the same size. */
export async function wholeOrParts(content: FileContent, size?: number): Promise<Buffer | SendParts<Buffer>> {
  const partSize = partSizeFor(size);
  // Filled again and again, since the garbage collector is slow to notice large buffers.
  const spare: Buffer[] = [];
  const rest = cut(typeof content === "string" || content instanceof Uint8Array ? [content] : content, partSize, spare);
  const { value: first = Buffer.alloc(0) } = await rest.next();
  if (first.length < partSize) return first;

  async function* parts(): AsyncGenerator<Buffer> {
    yield first;
    yield* rest;
  }
  return (send) =>
    mapInParallel(parts(), PARTS_AT_ONCE, async (part, index) => {
      const result = await send(part, index);
      spare.push(part);
      return result;
    });
}

async function* cut(
  chunks: AsyncIterable<Uint8Array | string> | Iterable<Uint8Array | string>,
  partSize: number,
  spare: Buffer[],
): AsyncGenerator<Buffer, undefined> {
  // The first part grows as it fills, because most content is far smaller than one.
  let part: Buffer = Buffer.alloc(0);
  let filled = 0;
  for await (const chunk of chunks) {
    let bytes = typeof chunk === "string" ? Buffer.from(chunk) : chunk;
    while (bytes.length > 0) {
      const piece = bytes.subarray(0, partSize - filled);
      bytes = bytes.subarray(piece.length);
      const needed = filled + piece.length;
      if (needed > part.length) part = Buffer.concat([part], Math.min(partSize, Math.max(needed, 2 * part.length)));
      part.set(piece, filled);
      filled = needed;
      if (filled < partSize) continue;
      yield part;
      part = spare.pop() ?? Buffer.allocUnsafe(partSize);
      filled = 0;
    }
  }
  if (filled > 0) yield part.subarray(0, filled);
}
