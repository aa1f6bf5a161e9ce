import { z } from "zod";
import { deferred, shellText } from "../../plugin/fields.ts";
import { taskRunner } from "./container/runner-fields.ts";
import { fileFields, outputFilesField } from "./folder/file-fields.ts";

export const scriptFields = fileFields.extend({
  beforeCommands: deferred(shellText()).optional().describe("Run first, in the same shell."),
  interpreter: z
    .array(z.string())
    .min(1)
    .optional()
    .describe('The POSIX shell that gets all the commands as one script. `["/bin/sh", "-c"]` by default.'),
  failFast: z.boolean().default(true).describe("Stops at the first command that fails."),
  env: deferred(z.record(z.string(), z.string())).optional().describe("Environment variables."),
  containerImage: z.string().optional().describe("Runs the script in a container made from this image."),
  taskRunner: taskRunner.optional().describe("Where the script runs. As a local process, unless it names an image."),
});

export type ScriptConfig = z.output<typeof scriptFields>;

export const commandsField = deferred(shellText()).describe("Shell commands, run in order as one script.");

export const scriptOutput = z.object({
  exitCode: z.int().describe("Anything but 0 fails the task."),
  vars: z
    .record(z.string(), z.unknown())
    .describe('What the script wrote to `$TRIPLINE_OUTPUTS`, or else gave by printing `::{"outputs": {...}}::`.'),
  outputFiles: outputFilesField,
});
