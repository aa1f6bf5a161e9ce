// The compressions that kafkajs lacks. Each library loads when its first batch comes.
import { promisify } from "node:util";
import { zstdCompress, zstdDecompress } from "node:zlib";
import { describeError, TriplineError } from "../../model/problem.ts";

export interface Codec {
  compress(records: { buffer: Buffer }): Promise<Buffer>;
  decompress(bytes: Buffer): Promise<Buffer>;
}

/** Java's Snappy library writes this, two version numbers, and then blocks that each follow their length. */
const XERIAL_MAGIC = Buffer.from("\x82SNAPPY\0", "latin1");
const XERIAL_HEADER_BYTES = 16;

function* snappyBlocks(bytes: Buffer): Generator<Buffer> {
  if (!bytes.subarray(0, XERIAL_MAGIC.length).equals(XERIAL_MAGIC)) return yield bytes;
  for (let at = XERIAL_HEADER_BYTES; at < bytes.length; at += 4 + bytes.readUInt32BE(at)) {
    yield bytes.subarray(at + 4, at + 4 + bytes.readUInt32BE(at));
  }
}

function codec(name: string, compress: (bytes: Buffer) => Promise<Uint8Array>, decompress: typeof compress): Codec {
  const asBuffer = ({ buffer, byteOffset, length }: Uint8Array): Buffer => Buffer.from(buffer, byteOffset, length);
  const fail = (cause: unknown): never => {
    const problem = `A batch could not be read or written with ${name} compression: ${describeError(cause)}.`;
    throw new TriplineError("kafka.compression", { problem, cause });
  };
  return {
    compress: ({ buffer }) => compress(buffer).then(asBuffer, fail),
    decompress: (bytes) => decompress(bytes).then(asBuffer, fail),
  };
}

export const codecs = {
  Snappy: codec(
    "Snappy",
    async (bytes) => (await import("snappy")).compressSync(bytes),
    async (bytes) => {
      const { uncompressSync } = await import("snappy");
      return Buffer.concat([...snappyBlocks(bytes)].map((block) => uncompressSync(block) as Buffer));
    },
  ),
  LZ4: codec(
    "LZ4",
    async (bytes) => (await import("lz4-napi")).compressFrameSync(bytes),
    async (bytes) => (await import("lz4-napi")).decompressFrameSync(bytes),
  ),
  ZSTD: codec("ZSTD", promisify(zstdCompress), promisify(zstdDecompress)),
};
