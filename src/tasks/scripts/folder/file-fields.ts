import { z } from "zod";
import type { Place } from "../../../model/template.ts";
import { type Data, isData } from "../../../model/value.ts";
import { deferred, placed } from "../../../plugin/fields.ts";

const FILE_KINDS: { place: Place; name: RegExp; shebang?: RegExp }[] = [
  { place: "shell", name: /\.(ba|k|z)?sh$/i, shebang: /^#!.*\b(ba|da|k|z)?sh\b/ },
  { place: "python", name: /\.py$/i, shebang: /^#!.*\bpython/ },
  { place: "javascript", name: /\.[cm]?js$/i, shebang: /^#!.*\bnode\b/ },
  { place: "json", name: /\.json$/i },
  { place: "xml", name: /\.xml$/i },
  { place: "html", name: /\.(html?|svg)$/i },
];
const LONE_EXPRESSION = /^\s*\{\{((?!\}\})[\s\S])*\}\}\s*$/;

function placeOfFile({ inputFiles }: Data, fileName = ""): Place {
  const written = isData(inputFiles) ? inputFiles[fileName] : undefined;
  const content = typeof written === "string" ? written : "";
  // It is the whole file, or the file's URI.
  if (LONE_EXPRESSION.test(content)) return "text";
  return FILE_KINDS.find(({ name, shebang }) => name.test(fileName) || shebang?.test(content))?.place ?? "text";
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
