// What a shell task costs beside a bare spawn of the same command, and how a flood of output affects other requests.
// npx tsx bench/shell.ts [tasks]
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { median, percentile, printTable, sizeArgument } from "./support/report.ts";
import { type BenchFlow, type BenchService, startTripline, webhook } from "./support/service.ts";
import { memoryMiB } from "./support/usage.ts";

const ROUNDS = 5;
const TASKS_PER_FLOW = 100;
const COMMANDS = { builtin: "echo hello", program: "date" };
const FLOODS = { lines: "seq 1000000", endless: "yes | head -c 1000000000 | tr -d '\\n'" };

const runsPerRound = Math.ceil(sizeArgument(5000) / TASKS_PER_FLOW / ROUNDS);

function shellFlow(id: string, command: string, count: number): BenchFlow {
  const task = (_: unknown, index: number): object => ({
    id: `task${index}`,
    type: "scripts.shell.Commands",
    commands: [command],
  });
  return { id, triggers: [webhook({ wait: true })], tasks: Array.from({ length: count }, task) };
}

async function runFlow(service: BenchService, id: string): Promise<void> {
  const reply = await fetch(service.hookUrl(id), { method: "POST" });
  const text = await reply.text();
  if (!reply.ok) throw new Error(`The flow ${id} was answered ${reply.status}: ${text}`);
}

async function spawnBare(command: string): Promise<void> {
  for (let count = 0; count < TASKS_PER_FLOW; count++) {
    const child = spawn("/bin/sh", ["-c", command], { stdio: ["ignore", "pipe", "pipe"] });
    child.stdout.resume();
    child.stderr.resume();
    await once(child, "close");
  }
}

async function msPerTask(runBatch: () => Promise<void>): Promise<number> {
  const began = performance.now();
  for (let run = 0; run < runsPerRound; run++) await runBatch();
  return (performance.now() - began) / runsPerRound / TASKS_PER_FLOW;
}

async function compare(service: BenchService, id: string, command: string): Promise<Record<string, number>> {
  await Promise.all([runFlow(service, id), spawnBare(command)]);
  const bare: number[] = [];
  const task: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    bare.push(await msPerTask(() => spawnBare(command)));
    task.push(await msPerTask(() => runFlow(service, id)));
  }
  return { "bare spawn, ms": median(bare), "task, ms": median(task), ratio: median(task) / median(bare) };
}

async function probeDuring(service: BenchService, id: string): Promise<Record<string, number>> {
  const began = performance.now();
  let seconds: number | undefined;
  const flood = runFlow(service, id).finally(() => {
    seconds = (performance.now() - began) / 1000;
  });
  const waits: number[] = [];
  while (seconds === undefined) {
    const asked = performance.now();
    await runFlow(service, "other");
    waits.push(performance.now() - asked);
    await sleep(5);
  }
  await flood;
  return {
    seconds,
    "another flow, median ms": median(waits),
    "longest ms": percentile(waits, 100),
    "memory, MiB": memoryMiB([service.pid]),
  };
}

const flows = [
  ...Object.entries(COMMANDS).map(([id, command]) => shellFlow(id, command, TASKS_PER_FLOW)),
  ...Object.entries(FLOODS).map(([id, command]) => shellFlow(id, command, 1)),
  { id: "other", triggers: [webhook({ wait: true })], tasks: [{ id: "a", type: "core.debug.Return", format: "a" }] },
];
await using service = await startTripline({ flows });

const costs: Record<string, Record<string, number>> = {};
for (const [id, command] of Object.entries(COMMANDS)) costs[command] = await compare(service, id, command);
printTable(costs);

const stalls: Record<string, Record<string, number>> = {};
for (const [id, command] of Object.entries(FLOODS)) stalls[command] = await probeDuring(service, id);
printTable(stalls);
