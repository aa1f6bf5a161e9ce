import { readFile } from "node:fs/promises";
import { join } from "node:path";

/** What a service leaves in its data folder, so that the CLI on the same machine needs no flags. */
export type LocalFile = "token" | "url" | "storage" | "encryption.key";

export async function readLocalFile(data: string, name: LocalFile): Promise<string | undefined> {
  try {
    return (await readFile(join(data, name), "utf8")).trim() || undefined;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}
