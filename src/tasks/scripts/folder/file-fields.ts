import { extname } from "node:path";
import { z } from "zod";
import type { Place } from "../../../model/template.ts";
import type { Data } from "../../../model/value.ts";
import { deferred, placed } from "../../../plugin/fields.ts";

const PLACE_BY_EXTENSION = new Map<string, Place>([
  [".py", "python"],
  [".js", "javascript"],
  [".mjs", "javascript"],
  [".cjs", "javascript"],
  [".json", "json"],
]);

function placeOfFile(_: Data, name = ""): Place {
  return PLACE_BY_EXTENSION.get(extname(name).toLowerCase()) ?? "text";
}

const namespaceFiles = z.strictObject({
  enabled: z.boolean().default(true).describe("False copies nothing."),
  include: z.array(z.string()).optional().describe("Globs for the files to copy, at any depth. All by default."),
  exclude: z.array(z.string()).optional().describe("Globs for files to leave out."),
});

export type NamespaceFiles = z.output<typeof namespaceFiles>;

/** What scripts and WorkingDirectory have in common. Deferred keys may use `{{ workingDir }}`. */
export const fileFields = z.strictObject({
  inputFiles: deferred(placed(placeOfFile, z.record(z.string(), z.string()), "file-name"))
    .optional()
    .describe("Files to make first, by relative path. A `kestra://` URI is copied in; other text is the content."),
  outputFiles: deferred(z.array(z.string().min(1)))
    .optional()
    .describe("Globs, relative to the working directory, for the files to store afterwards."),
  namespaceFiles: namespaceFiles.optional().describe("Copies in the files under `_files/` beside the flow."),
});

export type FileConfig = z.output<typeof fileFields>;

export const outputFilesField = z.record(z.string(), z.string()).describe("Each stored file's URI, by relative path.");
