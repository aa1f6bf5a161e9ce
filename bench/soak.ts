// Under a steady load and constant reads, all that the service holds must level off, and its space must come back
// afterwards: `npx tsx bench/soak.ts [MINUTES] [sqlite|postgres]`. It exits with 1 if not.
import { spawnSync } from "node:child_process";
import { readdirSync, statSync } from "node:fs";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { queryOnce } from "../test/support/servers/postgres.ts";
import { mixedFlows, sendMixedLoad } from "./support/mixed-load.ts";
import { type BenchDatabase, startBenchDatabase } from "./support/postgres.ts";
import { type Figures, median, printTable, sizeArgument } from "./support/report.ts";
import { type BenchService, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs, memoryMiB } from "./support/usage.ts";

const MiB = 1024 * 1024;
const SAMPLES_A_THIRD = 40;
/** Steady growth from nothing would put the last third at 1.67 times the middle one. */
const MOST_GROWTH = 1.15;

/** SQLite keeps a few free pages for reuse. */
const KEPT_FREE_MIB = 4;

const DATABASE = "database MiB";
const STORED = "files and folders in storage";

const seconds = sizeArgument(30) * 60;
const store = process.argv[3] ?? "sqlite";
const retentionSeconds = Math.ceil(seconds / 20);

async function storeSizes({ folder }: BenchService, database: BenchDatabase | undefined): Promise<Figures> {
  if (!database) {
    const sizeOf = (name: string): number => statSync(join(folder, "data", name)).size / MiB;
    return { [DATABASE]: sizeOf("tripline.db"), "write-ahead log MiB": sizeOf("tripline.db-wal") };
  }
  const [{ tables, log }] = await queryOnce(
    database.url,
    "SELECT pg_database_size(current_database()) AS tables, (SELECT sum(size) FROM pg_ls_waldir()) AS log",
  );
  return { [DATABASE]: tables / MiB, "write-ahead log MiB": log / MiB };
}

function countEntries(folder: string): number {
  // Unlike a recursive readdir, it carries on past a folder that is pruned meanwhile.
  return spawnSync("find", [folder], { encoding: "utf8" }).stdout.split("\n").length - 1;
}

async function sample(service: BenchService, database: BenchDatabase | undefined): Promise<Figures> {
  const metrics = await (await service.api("/../../metrics")).text();
  return {
    "memory MiB": memoryMiB([service.pid]),
    "heap MiB": Number(/^nodejs_heap_size_used_bytes (\S+)/m.exec(metrics)?.[1]) / MiB,
    handles: readdirSync(`/proc/${service.pid}/fd`).length,
    ...(await storeSizes(service, database)),
    [STORED]: countEntries(database?.storage ?? join(service.folder, "data", "files")),
  };
}

async function sampleFor(milliseconds: number, take: () => Promise<Figures>): Promise<Figures[]> {
  const end = performance.now() + milliseconds;
  const samples: Figures[] = [];
  while (performance.now() < end) {
    const [figures] = await Promise.all([take(), sleep(milliseconds / SAMPLES_A_THIRD)]);
    samples.push(figures);
  }
  return samples;
}

async function sampleByThirds(take: () => Promise<Figures>): Promise<Figures[][]> {
  const thirds: Figures[][] = [];
  while (thirds.length < 3) thirds.push(await sampleFor((seconds * 1000) / 3, take));
  return thirds;
}

function trendOf(name: string, thirds: Figures[][], afterwards: number): Record<string, number | string> {
  const values = thirds.map((samples) => samples.map((figures) => figures[name] ?? Number.NaN));
  const [first = 0, middle = 0, last = 0] = values.map(median);
  const verdict = (holds: boolean): string => (holds ? "yes" : "NO");
  const mustComeBack = name === STORED || (name === DATABASE && store === "sqlite" && last > 2 * KEPT_FREE_MIB);
  return {
    "first third": first,
    "middle third": middle,
    "last third": last,
    peak: Math.max(...values.flat()),
    "levels off": verdict(last <= middle * MOST_GROWTH),
    "after the load": afterwards,
    "comes back": mustComeBack ? verdict(afterwards < last / 2) : "",
  };
}

const folder = await mkdtemp(join(tmpdir(), "tripline-bench-"));
try {
  const inbox = join(folder, "inbox");
  await mkdir(inbox);
  using sink = await startSink();
  // PostgreSQL's log grows until its checkpoints recycle it, so a short run needs them closer together.
  const settings = { checkpoint_timeout: `${Math.max(30, retentionSeconds)}s` };
  await using database = store === "postgres" ? await startBenchDatabase(settings) : undefined;
  const flags = ["--retention", `${retentionSeconds}s`, ...(database?.flags ?? [])];
  await using service = await startTripline({ flows: mixedFlows(sink.url, inbox), flags, folder });

  const [sent, thirds] = await Promise.all([
    sendMixedLoad(service, inbox, seconds),
    sampleByThirds(() => sample(service, database)),
  ]);
  const cores = cpuMs([service.pid]) / seconds / 1000;
  await sleep(2 * retentionSeconds * 1000);
  const afterwards = await sample(service, database);

  const trends = Object.entries(afterwards).map(([name, value]) => [name, trendOf(name, thirds, value)] as const);
  console.log(`${store}, --retention ${retentionSeconds}s, ${cores.toFixed(2)} cores:`, sent);
  printTable(Object.fromEntries(trends));
  const fails = trends.some(([, trend]) => Object.values(trend).includes("NO"));
  if (fails || Object.keys(sent.refusals).length > 0) process.exitCode = 1;
} finally {
  await rm(folder, { recursive: true, force: true });
}
