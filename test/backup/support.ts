import { join } from "node:path";
import { DEFAULT_SETTINGS, type Settings } from "../../src/app/settings.ts";
import { runCli } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import type { TestStore } from "../support/stores.ts";

export type Place = Pick<Settings, "data" | "database" | "storage">;

export async function emptyPlace(store: TestStore): Promise<Place> {
  const { database, storage } = { ...DEFAULT_SETTINGS, ...(await store.create()) };
  return { data: join(scratchFolder(), "data"), database, storage };
}

export function flagsOf({ data, database, storage }: Place): string[] {
  return Object.entries({ data, database, storage }).flatMap(([name, value]) => (value ? [`--${name}`, value] : []));
}

/** Gives the backup's path. */
export async function backUp(place: Place, env?: Record<string, string>): Promise<string> {
  const file = join(scratchFolder(), "backup.tar.gz");
  const { code, stderr } = await runCli(["backup", file, ...flagsOf(place)], { env });
  if (code !== 0) throw new Error(stderr);
  return file;
}

export function restore(file: string, place: Place, flags: string[] = [], env?: Record<string, string>) {
  return runCli(["restore", file, ...flagsOf(place), ...flags], { env });
}
