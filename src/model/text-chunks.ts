import type { Readable } from "node:stream";
import { TriplineError } from "./problem.ts";

/** A file's text, without its byte order mark. `charsetName` is left out where the format is always UTF-8. */
export async function* textChunks(file: Readable, charsetName?: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(charsetName, { fatal: true });
  const decode = (bytes?: Uint8Array): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      throw new TriplineError("serdes.charset", {
        problem: `The file is not ${charsetName ?? "UTF-8"} text.`,
        fix: charsetName
          ? 'Set "charset" to what it was saved in, such as windows-1252 or UTF-16.'
          : "Save it as UTF-8.",
        cause,
      });
    }
  };
  for await (const bytes of file) yield decode(bytes);
  yield decode();
}
