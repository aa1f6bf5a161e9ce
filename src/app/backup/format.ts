// What a backup holds, in this order:
//   tripline-backup.json      the manifest
//   tables/NAME/PAGE.json     an array of rows
//   files/KEY                 a file of an execution or an event
//   totals.json               how many of each came before
import { stat } from "node:fs/promises";
import { json } from "node:stream/consumers";
import { z } from "zod";
import { describeError, TriplineError } from "../../model/problem.ts";
import { OWNER_KINDS } from "../../store/files/storage.ts";
import { refuseNewerFormat } from "../../store/schema.ts";
import type { AnyTable } from "../../store/table.ts";
import { tables } from "../../store/tables.ts";
import { type Entry, readArchive } from "./archive.ts";

export const MANIFEST = "tripline-backup.json";
export const TOTALS = "totals.json";

const manifestSchema = z.object({
  /** Of the store. */
  format: z.int(),
  /** Of the Tripline that wrote it. */
  version: z.string(),
  takenAt: z.iso.datetime(),
  encryptionKey: z.string().optional(),
  token: z.string().optional(),
});

export type Manifest = z.output<typeof manifestSchema>;

const totalsSchema = z.object({ pages: z.int(), files: z.int(), rows: z.record(z.string(), z.int()) });

export type Totals = z.output<typeof totalsSchema>;

export const pageName = (table: AnyTable, page: number): string => `tables/${table.name}/${page}.json`;
export const fileName = (key: string): string => `files/${key}`;

export function tableOf({ name }: Entry): AnyTable | undefined {
  return tables.find((table) => name.startsWith(`tables/${table.name}/`));
}

/** Undefined too for a name that would lead out of the storage. */
export function fileKeyOf({ name }: Entry): string | undefined {
  const isOurs = OWNER_KINDS.some((kind) => name.startsWith(fileName(`${kind}/`)));
  return isOurs && !name.split(/[/\\]/).includes("..") ? name.slice(fileName("").length) : undefined;
}

/** Reads a backup from end to end, and refuses it unless it is whole and this version can restore it. */
export async function checkBackup(file: string): Promise<{ manifest: Manifest; totals: Totals }> {
  if (file === "-" || !(await stat(file)).isFile()) {
    throw new TriplineError("restore.no-file", {
      problem: `${file} is a pipe or a folder, and a backup is read twice: once to check it, and once to load it.`,
      fix: "Give the path of the file that `tripline backup` wrote.",
    });
  }
  let manifest: Manifest | undefined;
  let totals: Totals | undefined;
  const found = { pages: 0, files: 0 };
  try {
    for await (const entry of readArchive(file)) {
      if (!manifest) manifest = await readManifest(entry, file);
      else if (entry.name === TOTALS) totals = totalsSchema.parse(await json(entry.body));
      else found[await passOver(entry)]++;
    }
    if (manifest && totals?.pages === found.pages && totals.files === found.files) return { manifest, totals };
    throw new Error("parts of it are missing");
  } catch (cause) {
    if (cause instanceof TriplineError || "syscall" in (cause as Error)) throw cause;
    throw new TriplineError("restore.bad-backup", {
      problem: `${file} is cut short, damaged or no Tripline backup (${describeError(cause)}). Nothing was changed.`,
      fix: "Give the file exactly as `tripline backup` wrote it: copy it again, or use an earlier one.",
      cause,
    });
  }
}

async function readManifest({ name, body }: Entry, file: string): Promise<Manifest> {
  if (name !== MANIFEST) throw new Error(`it does not begin with ${MANIFEST}`);
  const manifest = await json(body);
  // A later format may have other fields.
  refuseNewerFormat(manifestSchema.pick({ format: true }).parse(manifest).format, file);
  return manifestSchema.parse(manifest);
}

async function passOver(entry: Entry): Promise<"pages" | "files"> {
  const isPage = tableOf(entry) !== undefined;
  if (!isPage && !fileKeyOf(entry)) throw new Error(`${entry.name} does not belong in one`);
  for await (const _chunk of entry.body);
  return isPage ? "pages" : "files";
}
