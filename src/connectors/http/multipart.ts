import { randomUUID } from "node:crypto";
import type { StreamedBody } from "./message.ts";

export interface FilePart {
  fileName: string;
  size: number;
  open(): Promise<AsyncIterable<Uint8Array>>;
}

const LINE_BREAK = Buffer.from("\r\n");

/** Written here because FormData holds files in memory, or else cannot say how long the body is. */
export function multipartBody(fields: [name: string, value: string | FilePart][]): StreamedBody {
  const boundary = randomUUID();
  const pieces = fields.flatMap(([name, value]) => [
    Buffer.from(`--${boundary}\r\n${partHeaders(name, value)}\r\n\r\n`),
    typeof value === "string" ? Buffer.from(value) : value,
    LINE_BREAK,
  ]);
  pieces.push(Buffer.from(`--${boundary}--\r\n`));

  return {
    contentType: `multipart/form-data; boundary=${boundary}`,
    length: pieces.reduce((sum, piece) => sum + (Buffer.isBuffer(piece) ? piece.length : piece.size), 0),
    async *open() {
      for (const piece of pieces) yield* Buffer.isBuffer(piece) ? [piece] : await piece.open();
    },
  };
}

function partHeaders(name: string, value: string | FilePart): string {
  const disposition = `Content-Disposition: form-data; name=${quoted(name)}`;
  if (typeof value === "string") return disposition;
  return `${disposition}; filename=${quoted(value.fileName)}\r\nContent-Type: application/octet-stream`;
}

function quoted(name: string): string {
  return `"${name.replace(/["\\\r\n]/g, encodeURIComponent)}"`;
}
