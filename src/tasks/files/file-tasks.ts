import { z } from "zod";
import { placed } from "../../plugin/fields.ts";
import { defineTask } from "../../plugin/task.ts";
import { splitFile, splitKeys } from "./splitting.ts";

const uri = z.string().trim();
const newFile = z.object({ uri: z.string().describe("The new file.") });
const extension = placed("file-name", z.string()).default(".tmp").describe("Of the new file's name, such as `.csv`.");

const nameWith = (given: string): string => `file.${given.replace(/^\./, "")}`;

export const writeFile = defineTask({
  type: "core.storage.Write",
  summary: "Stores a text as a file.",
  config: z.strictObject({ content: z.string().describe("The text."), extension }),
  output: newFile,
  examples: [{ title: "Keep a request's body", config: { content: "{{ trigger.rawBody }}", extension: ".json" } }],

  run: async ({ config, files }) => ({ uri: (await files.write(nameWith(config.extension), config.content)).uri }),
});

export const concatFiles = defineTask({
  type: "core.storage.Concat",
  summary: "Joins files into one.",
  config: z.strictObject({
    files: z.array(uri).describe("Their URIs, in order."),
    separator: z.string().default("").describe("Written after each file."),
    extension,
  }),
  output: newFile,
  examples: [
    {
      title: "Join the files of an event",
      config: { files: "{{ trigger.objects | jq('.[].uri') }}", extension: ".csv" },
    },
  ],

  async run({ config, files }) {
    async function* joined(): AsyncGenerator<Uint8Array | string> {
      for (const each of config.files) {
        yield* await files.read(each);
        yield config.separator;
      }
    }
    return { uri: (await files.write(nameWith(config.extension), joined())).uri };
  },
});

export const splitTask = defineTask({
  type: "core.storage.Split",
  summary: "Splits a file between its lines. With none of `rows`, `bytes` and `partitions`, each line is a part.",
  config: splitKeys.safeExtend({ from: uri.describe("The file's URI.") }),
  output: z.object({ uris: z.array(z.string()).describe("The parts.") }),
  examples: [{ title: "Make parts of a thousand lines", config: { from: "{{ trigger.object.uri }}", rows: 1000 } }],

  run: async (context) => ({ uris: await splitFile(context, context.config.from, context.config) }),
});

export const fileSize = defineTask({
  type: "core.storage.Size",
  summary: "Gives a file's size.",
  config: z.strictObject({ uri: uri.describe("The file.") }),
  output: z.object({ size: z.int().describe("In bytes.") }),
  examples: [{ title: "Measure the file that fired", config: { uri: "{{ trigger.object.uri }}" } }],

  run: async ({ config, files }) => ({ size: await files.size(config.uri) }),
});
