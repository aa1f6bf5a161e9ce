// A gzipped tar, streamed both ways. gzip's checksum and length vouch for every byte.
import { createReadStream } from "node:fs";
import { Readable, type Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { constants, createGunzip, createGzip } from "node:zlib";
import { extract, pack } from "tar-stream";

export interface Body {
  size: number;
  body: AsyncIterable<Uint8Array>;
}

export interface Entry extends Body {
  name: string;
}

export type AddEntry = (name: string, content: string | Buffer | Body) => Promise<void>;

export const OWNER_ONLY = 0o600;

/** Entries up to this size are held in memory, so that many can travel to or from a bucket at once. */
export const SMALL_BYTES = 1024 * 1024;
export const FILES_AT_ONCE = 16;

const CHUNK_BYTES = 256 * 1024;

/** Writes what `fill` adds. If that fails, the output is left without an end, and so cannot pass for whole. */
export async function writeArchive<Result>(
  output: Writable,
  signal: AbortSignal,
  fill: (add: AddEntry) => Promise<Result>,
): Promise<Result> {
  const tar = pack();
  const gzip = createGzip({ level: constants.Z_BEST_SPEED, chunkSize: CHUNK_BYTES });
  const writing = pipeline(tar as unknown as Readable, gzip, output, { signal });

  const add: AddEntry = (name, content) => {
    const { size, body } = typeof content === "object" && "body" in content ? content : bodyOf(content);
    return pipeline(Readable.from(body), tar.entry({ name, size, mode: OWNER_ONLY }) as unknown as Writable);
  };
  const filling = fill(add).then(
    (result) => {
      tar.finalize();
      return result;
    },
    (error: Error) => {
      tar.destroy(error);
      throw error;
    },
  );
  // Either failure brings the other down, and `writing` then holds the one that came first.
  await Promise.allSettled([writing, filling]);
  await writing;
  return filling;
}

function bodyOf(content: string | Buffer): Body {
  const bytes = typeof content === "string" ? Buffer.from(content) : content;
  return { size: bytes.length, body: Readable.from(bytes) };
}

/** Each body must be read to its end before the next entry is asked for. The checksum is checked after the last. */
export async function* readArchive(file: string): AsyncGenerator<Entry> {
  const tar = extract();
  const input = createReadStream(file, { highWaterMark: CHUNK_BYTES });
  const reading = pipeline(input, createGunzip({ chunkSize: CHUNK_BYTES }), tar as unknown as Writable);
  // The loop meets the same failure.
  reading.catch(() => undefined);
  for await (const entry of tar) {
    yield { name: entry.header.name, size: entry.header.size, body: entry as AsyncIterable<Uint8Array> };
  }
  await reading;
}
