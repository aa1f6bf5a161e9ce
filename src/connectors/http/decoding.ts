import type { Transform } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { TriplineError } from "../../model/problem.ts";
import type { ReplyHeaders } from "./message.ts";

const DECOMPRESSORS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

const CHARSET = /;\s*charset\s*=\s*"?([^\s;"]+)/i;
const utf8 = new TextDecoder();

export function decompressorFor(headers: ReplyHeaders): Transform | undefined {
  const encoding = headers["content-encoding"]?.[0];
  return encoding === undefined ? undefined : DECOMPRESSORS.get(encoding.toLowerCase())?.();
}

export function decodeText(bytes: Uint8Array, headers: ReplyHeaders, defaultCharset: string | undefined): string {
  const charset = CHARSET.exec(headers["content-type"]?.[0] ?? "")?.[1] ?? defaultCharset;
  return (charset === undefined || charset === "utf-8" ? utf8 : decoderFor(charset)).decode(bytes);
}

function decoderFor(charset: string): typeof utf8 {
  try {
    return new TextDecoder(charset);
  } catch (cause) {
    throw new TriplineError("http.unknown-charset", {
      problem: `The reply's charset, "${charset}", is not known.`,
      fix: "Use core.http.Download to keep its bytes as a file.",
      cause,
    });
  }
}
