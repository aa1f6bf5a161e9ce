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
import { median, printTable, sizeArgument } from "./support/report.ts";
import { type BenchService, startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { cpuMs, memoryMiB } from "./support/usage.ts";

const MiB = 1024 * 1024;
const SAMPLES = 120;
/** Steady growth from nothing would put the last third at 1.67 times the middle one. */
const MOST_GROWTH = 1.15;

const seconds = sizeArgument(30) * 60;
const store = process.argv[3] ?? "sqlite";
const retentionSeconds = Math.ceil(seconds / 20);

type Sample = Record<string, number>;

async function storeSizes({ folder }: BenchService, database: BenchDatabase | undefined): Promise<Sample> {
  if (!database) {
    const sizeOf = (name: string): number => statSync(join(folder, "data", name)).size / MiB;
    return { "database MiB": sizeOf("tripline.db"), "write-ahead log MiB": sizeOf("tripline.db-wal") };
  }
  const [{ tables, log }] = await queryOnce(
    database.url,
    "SELECT pg_database_size(current_database()) AS tables, (SELECT sum(size) FROM pg_ls_waldir()) AS log",
  );
  return { "database MiB": tables / MiB, "write-ahead log MiB": log / MiB };
}

function countEntries(folder: string): number {
  // Unlike a recursive readdir, it carries on past a folder that is pruned meanwhile.
  return spawnSync("find", [folder], { encoding: "utf8" }).stdout.split("\n").length - 1;
}

async function sample(service: BenchService, database: BenchDatabase | undefined): Promise<Sample> {
  const metrics = await (await service.api("/../../metrics")).text();
  return {
    "memory MiB": memoryMiB([service.pid]),
    "heap MiB": Number(/^nodejs_heap_size_used_bytes (\S+)/m.exec(metrics)?.[1]) / MiB,
    handles: readdirSync(`/proc/${service.pid}/fd`).length,
    ...(await storeSizes(service, database)),
    "files and folders in storage": countEntries(database?.storage ?? join(service.folder, "data", "files")),
  };
}

async function sampleThroughout(take: () => Promise<Sample>): Promise<Sample[]> {
  const began = performance.now();
  const samples: Sample[] = [];
  while (samples.length < SAMPLES) {
    await sleep(began + ((samples.length + 0.5) * seconds * 1000) / SAMPLES - performance.now());
    samples.push(await take());
  }
  return samples;
}

function trendOf(values: number[], afterwards: number) {
  const third = (index: number): number => median(values.slice((index * SAMPLES) / 3, ((index + 1) * SAMPLES) / 3));
  return {
    "first third": third(0),
    "middle third": third(1),
    "last third": third(2),
    peak: Math.max(...values),
    "levels off": third(2) <= third(1) * MOST_GROWTH ? "yes" : "NO",
    "after the load": afterwards,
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

  const [sent, samples] = await Promise.all([
    sendMixedLoad(service, inbox, seconds),
    sampleThroughout(() => sample(service, database)),
  ]);
  const cores = cpuMs([service.pid]) / seconds / 1000;
  await sleep(1.5 * retentionSeconds * 1000);
  const afterwards = await sample(service, database);

  const trends = Object.entries(afterwards).map(([name, value]) => {
    const values = samples.map((each) => each[name] ?? Number.NaN);
    return [name, trendOf(values, value)] as const;
  });
  console.log(`${store}, --retention ${retentionSeconds}s, ${cores.toFixed(2)} cores:`, sent);
  printTable(Object.fromEntries(trends));
  const grows = trends.some(([, trend]) => trend["levels off"] !== "yes");
  if (grows || Object.keys(sent.refusals).length > 0) process.exitCode = 1;
} finally {
  await rm(folder, { recursive: true, force: true });
}
