import { randomBytes } from "node:crypto";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { readLocalFile } from "../operations/local-files.ts";
import type { Settings } from "./settings.ts";

/** The one that is set, or else the one in the data folder, which is made at the first start. */
export async function serviceToken({ token, data }: Settings): Promise<string> {
  const known = token ?? (await readLocalFile(data, "token"));
  if (known) return known;
  const made = randomBytes(32).toString("base64url");
  await writeFile(join(data, "token"), `${made}\n`, { mode: 0o600, flush: true });
  return made;
}
