import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { TriplineError } from "../model/problem.ts";
import { readLocalFile } from "../operations/local-files.ts";
import type { Settings } from "./settings.ts";
import { writeDurably } from "./write-durably.ts";

/** A token made by each node would work on that node alone. */
export function requireTokenInCluster({ database, token }: Settings): void {
  if (database === undefined || token !== undefined) return;
  throw new TriplineError("cluster.no-token", {
    problem: "--database is set but no token is, so each node would make its own.",
    fix: "Set TRIPLINE_TOKEN to the same value on every node. `openssl rand -hex 32` makes one.",
  });
}

/** The one that is set, or else the one in the data folder, which is made at the first start. */
export async function serviceToken({ token, data }: Settings): Promise<string> {
  const known = token ?? (await readLocalFile(data, "token"));
  if (known) return known;
  const made = randomBytes(32).toString("base64url");
  writeDurably(join(data, "token"), `${made}\n`);
  return made;
}
