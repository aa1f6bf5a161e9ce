import { once } from "node:events";
import { extname } from "node:path";
import { PassThrough, type Readable } from "node:stream";
import { z } from "zod";
import { linesIn } from "../../model/lines.ts";
import type { StoredFile, TaskFiles } from "../../plugin/ports.ts";
import type { StepContext } from "../../plugin/task.ts";

const UNITS = ["", "K", "M", "G"];
const MAX_PARTITIONS = 1000;

const byteSize = z.string().transform((text, context) => {
  const [, amount, unit = ""] = /^(\d+(?:\.\d+)?) *([KMG]?)I?B?$/.exec(text.trim().toUpperCase()) ?? [];
  if (Number(amount) > 0) return Number(amount) * 1024 ** UNITS.indexOf(unit);
  context.addIssue(`"${text}" is not a size. Write it like 500KB or 20MB.`);
  return z.NEVER;
});

export const splitKeys = z
  .strictObject({
    rows: z.int().min(1).optional().describe("Lines in each part."),
    bytes: byteSize.optional().describe("A part ends with the line that brings it to this size, such as `20MB`."),
    partitions: z
      .int()
      .min(1)
      .max(MAX_PARTITIONS)
      .optional()
      .describe("So many parts, to which lines are dealt in turn."),
    separator: z.string().default("\n").describe("Written after each line."),
  })
  .refine(
    ({ rows, bytes, partitions }) => [rows, bytes, partitions].filter(Boolean).length <= 1,
    "Give only one of rows, bytes and partitions",
  );

interface Splitting extends z.output<typeof splitKeys> {
  /** Leaves out blank lines where they would begin a part, so that no part holds only those. */
  skipsBlankStart?: boolean;
}

/** A file that is being written line by line. */
class Part {
  readonly stored: Promise<StoredFile>;
  lines = 0;
  bytes = 0;
  private readonly stream = new PassThrough();

  constructor(files: TaskFiles, name: string) {
    this.stored = files.write(name, this.stream);
    this.stored.catch((error) => this.stream.destroy(error));
    this.stream.on("error", () => undefined);
  }

  async add(line: Buffer): Promise<void> {
    if (this.stream.errored) throw this.stream.errored;
    this.lines++;
    this.bytes += line.length;
    if (!this.stream.write(line)) await once(this.stream, "drain");
  }

  async close(): Promise<string> {
    this.stream.end();
    return (await this.stored).uri;
  }

  abandon(): void {
    this.stream.destroy();
  }
}

// Latin-1 maps bytes to characters one to one, so text in any encoding comes out as it went in.
async function* latin1Chunks(file: Readable): AsyncGenerator<string> {
  for await (const bytes of file) yield Buffer.from(bytes).toString("latin1");
}

/** Splits a file between its lines, in flat memory, and gives the URIs of the parts. None is empty. */
export async function splitFile(
  { files, host }: StepContext<unknown>,
  uri: string,
  { rows, bytes, partitions, separator, skipsBlankStart }: Splitting,
): Promise<string[]> {
  const isFull = (part: Part): boolean => !partitions && (bytes ? part.bytes >= bytes : part.lines >= (rows ?? 1));
  const ending = Buffer.from(separator).toString("latin1");
  const uris: string[] = [];
  const open = new Map<number, Part>();
  let count = 0;
  try {
    for await (const line of linesIn(latin1Chunks(await files.read(uri)), host.settings.maxValueSize)) {
      const number = partitions ? count % partitions : uris.length;
      if (skipsBlankStart && !open.has(number) && /^[ \t]*$/.test(line)) continue;
      count++;
      const part = open.get(number) ?? new Part(files, `part-${number}${extname(uri)}`);
      open.set(number, part);
      await part.add(Buffer.from(line + ending, "latin1"));
      if (!isFull(part)) continue;
      uris.push(await part.close());
      open.delete(number);
    }
    for (const part of open.values()) uris.push(await part.close());
    return uris;
  } finally {
    for (const part of open.values()) part.abandon();
  }
}
