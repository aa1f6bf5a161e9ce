import type { Readable } from "node:stream";
import { z } from "zod";
import { TriplineError } from "../../model/problem.ts";

export const from = z.string().trim().min(1).describe("The URI of the file to convert.");

export const convertedFile = z.object({ uri: z.string().describe("The converted file.") });

export const charset = z
  .string()
  .refine(isCharset, "It is no character set. Use one such as UTF-8, UTF-16 or windows-1252.")
  .default("UTF-8")
  .describe("The file's character set.");

export const outputCharset = z
  .string()
  .regex(/^utf-?8$/i, "Files are written in UTF-8.")
  .optional()
  .describe("Always UTF-8.");

function isCharset(name: string): boolean {
  try {
    return new TextDecoder(name).encoding !== "";
  } catch {
    return false;
  }
}

/** A file's text, without its byte order mark. */
export async function* textChunks(file: Readable, charsetName: string): AsyncGenerator<string> {
  const decoder = new TextDecoder(charsetName, { fatal: true });
  const decode = (bytes?: Uint8Array): string => {
    try {
      return decoder.decode(bytes, { stream: bytes !== undefined });
    } catch (cause) {
      throw new TriplineError("serdes.charset", {
        problem: `The file is not ${charsetName} text.`,
        fix: 'Set "charset" to what it was saved in, such as windows-1252 or UTF-16.',
        cause,
      });
    }
  };
  for await (const bytes of file) yield decode(bytes);
  yield decode();
}
