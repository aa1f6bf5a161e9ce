import type { FileHandle } from "node:fs/promises";
import { Readable } from "node:stream";

// Node ends the process when it collects a file that is still open, and a reader that fails early just drops its stream.
const dropped = new FinalizationRegistry<FileHandle>((file) => void file.close());

/** A stream of an open file's chunks, which closes the file when it ends, is destroyed or is dropped. */
export function fileBody(file: FileHandle, chunks: AsyncIterable<Buffer>): Readable {
  const body = Readable.from(chunks, { objectMode: false }).once("close", () => void file.close());
  dropped.register(body, file);
  return body;
}
