// A backup under load and its restore, at a tenth of the size and at the whole: `npx tsx bench/backup.ts [EXECUTIONS]`.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, readFile, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { writeHistory } from "./support/history.ts";
import { type LoadResult, sendLoad } from "./support/load.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { relayFlow, startTripline, triplineBin } from "./support/service.ts";
import { startSink } from "./support/sink.ts";

const EVENTS_PER_SECOND = 200;
const executions = sizeArgument(1_000_000);

await using sink = await startSink();

async function timed(...words: string[]): Promise<{ seconds: number; peakMiB: number }> {
  const began = performance.now();
  const child = spawn(process.execPath, [triplineBin, ...words], { stdio: ["ignore", "ignore", "inherit"] });
  const ended = once(child, "exit").then(() => (performance.now() - began) / 1000);
  let peakMiB = 0;
  while (child.exitCode === null && child.signalCode === null) {
    const status = await readFile(`/proc/${child.pid}/status`, "utf8").catch(() => "");
    peakMiB = Math.max(peakMiB, Number(/^VmHWM:\s+(\d+)/m.exec(status)?.[1] ?? 0) / 1024);
    await sleep(50);
  }
  if (child.exitCode !== 0) throw new Error(`tripline ${words[0]} failed.`);
  return { seconds: await ended, peakMiB };
}

async function measure(count: number, folder: string): Promise<Record<string, number>> {
  const [data, file] = [join(folder, "data"), join(folder, "backup.tar.gz")];
  await mkdir(data);
  await writeHistory(count, data);
  await using service = await startTripline({ flows: [relayFlow(sink.url)], folder });
  const sendForASecond = (): Promise<LoadResult> =>
    sendLoad({ url: service.hookUrl("relay"), events: EVENTS_PER_SECOND, rate: EVENTS_PER_SECOND, sink });
  await sendForASecond();
  const before = await sendForASecond();

  let isOver = false;
  const backingUp = timed("backup", file, "--data", data).finally(() => {
    isOver = true;
  });
  const during: LoadResult[] = [];
  while (!isOver) during.push(await sendForASecond());
  const backup = await backingUp;
  const restore = await timed("restore", file, "--data", join(folder, "restored"));

  return {
    "backup, s": backup.seconds,
    "its peak, MiB": backup.peakMiB,
    "file, MiB": (await stat(file)).size / 2 ** 20,
    "refused or lost": during.reduce((sum, { refused, lost }) => sum + refused + lost, 0),
    "p99 before, ms": before.p99,
    "worst p99 during, ms": Math.max(...during.map(({ p99 }) => p99)),
    "restore, s": restore.seconds,
    "restore's peak, MiB": restore.peakMiB,
  };
}

const rows: Record<string, Record<string, number>> = {};
for (const count of [Math.round(executions / 10), executions]) {
  const folder = await mkdtemp(join(tmpdir(), "tripline-bench-"));
  rows[`${count} executions`] = await measure(count, folder).finally(() => rm(folder, { recursive: true }));
}
printTable(rows);
const [small = 0, large = 0] = Object.values(rows).map((row) => row["its peak, MiB"]);
console.log(
  `Ten times the executions take ${(large / small).toFixed(2)}x the memory (target: flat, and none refused).`,
);
