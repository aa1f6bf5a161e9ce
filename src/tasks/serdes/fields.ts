import { z } from "zod";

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
