import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { probePort } from "../../test/support/servers/daemon.ts";
import { freePort } from "../../test/support/servers/free-port.ts";
import { locate } from "../../test/support/servers/programs.ts";
import { startProgram } from "./process.ts";

const accepts = (port: number) => (): Promise<boolean> => probePort(port).then(() => true);

/** Redis that syncs every write before it answers, as Tripline does. */
export async function startRedis(): Promise<AsyncDisposable & { pid: number; port: number }> {
  const folder = await mkdtemp(join(tmpdir(), "tripline-bench-redis-"));
  const port = await freePort();
  const durable = ["--appendonly", "yes", "--appendfsync", "always", "--save", ""];
  const where = ["--bind", "127.0.0.1", "--port", `${port}`, "--dir", folder];
  const program = await startProgram(await locate("redis"), [...where, ...durable], accepts(port));
  return {
    pid: program.pid,
    port,
    async [Symbol.asyncDispose]() {
      await program[Symbol.asyncDispose]();
      await rm(folder, { recursive: true, force: true });
    },
  };
}

/** The relay on BullMQ, with its Redis. */
export async function startBullRelay(
  sinkUrl: string,
): Promise<AsyncDisposable & { pids: number[]; url: string; startMs: number }> {
  await locate("redis");
  const began = performance.now();
  const redis = await startRedis();
  const port = await freePort();
  const script = fileURLToPath(new URL("bullmq-relay.mjs", import.meta.url));
  const app = await startProgram(process.execPath, [script, `${port}`, `${redis.port}`, sinkUrl], accepts(port));
  return {
    pids: [redis.pid, app.pid],
    url: `http://127.0.0.1:${port}/`,
    startMs: performance.now() - began,
    async [Symbol.asyncDispose]() {
      await app[Symbol.asyncDispose]();
      await redis[Symbol.asyncDispose]();
    },
  };
}
