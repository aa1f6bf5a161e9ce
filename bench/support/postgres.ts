import { readFileSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { startPostgres } from "../../test/support/servers/postgres.ts";
import { cpuMs } from "./usage.ts";

export interface BenchDatabase extends AsyncDisposable {
  url: string;
  storage: string;
  /** Makes `tripline serve` a node on this database. */
  flags: string[];
  /** Spent so far by the server's processes that are running now. */
  cpuMs(): number;
  pids(): number[];
}

/** A PostgreSQL that syncs every commit, and a folder for the nodes' files. */
export async function startBenchDatabase(moreSettings: Record<string, string> = {}): Promise<BenchDatabase> {
  const settings = { fsync: "on", shared_buffers: "256MB", max_wal_size: "4GB", ...moreSettings };
  const server = await startPostgres({ settings });
  const storage = await mkdtemp(join(tmpdir(), "tripline-bench-"));
  const pid = Number.parseInt(readFileSync(join(server.dataFolder, "postmaster.pid"), "utf8"), 10);
  const children = (): string[] => readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").trim().split(" ");
  const pids = (): number[] => [pid, ...children().map(Number)];
  return {
    url: server.url,
    storage,
    flags: ["--database", server.url, "--storage", storage],
    pids,
    cpuMs: () => cpuMs(pids()),
    async [Symbol.asyncDispose]() {
      await server[Symbol.asyncDispose]();
      await rm(storage, { recursive: true, force: true });
    },
  };
}
