import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";
import { once } from "node:events";
import { chown, mkdtemp, rm } from "node:fs/promises";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { isRoot } from "./programs.ts";

const START_TIMEOUT_MS = 200_000;
const KEPT_OUTPUT_CHARS = 4000;

/** Who runs a program that refuses to run as root. */
export const unprivileged = isRoot ? { uid: 65534, gid: 65534 } : undefined;

export interface Daemon extends AsyncDisposable {
  /** Ends the server, keeping its data and its ports for `start`. */
  stop(): Promise<void>;
  start(): Promise<void>;
}

interface DaemonOptions {
  command: string;
  args: string[];
  /** Its working directory, removed on disposal. */
  folder: string;
  env?: Record<string, string>;
  user?: typeof unprivileged;
  stopSignal?: NodeJS.Signals;
  /** Rejects until the server is ready. */
  probe(): Promise<unknown>;
}

export async function scratchFolder(name: string, owner?: typeof unprivileged, within = tmpdir()): Promise<string> {
  const folder = await mkdtemp(join(within, `tripline-${name}-`));
  if (owner) await chown(folder, owner.uid, owner.gid);
  return folder;
}

/** Spawns a process group that ends with this process, even if this one is killed outright. */
export function spawnTethered(command: string, args: string[], options: SpawnOptions = {}): ChildProcess {
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "pipe"], ...options, detached: true });
  if (child.pid === undefined) return child;
  // `read` returns when our end of the pipe closes, which the kernel does for us if we die.
  const watchdog = spawn("sh", ["-c", `read _; kill -s KILL -- -${child.pid}`], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  child.once("exit", () => watchdog.stdin.destroy());
  return child;
}

export async function startDaemon(options: DaemonOptions): Promise<Daemon> {
  const { command, args, folder, env, user, stopSignal = "SIGKILL", probe } = options;
  let child: ChildProcess;
  const isRunning = () => child.exitCode === null && child.signalCode === null;

  async function start() {
    child = spawnTethered(command, args, { cwd: folder, env: { ...process.env, ...env }, ...user });
    let output = "";
    const keep = (chunk: unknown) => {
      output = `${output}${chunk}`.slice(-KEPT_OUTPUT_CHARS);
    };
    child.on("error", keep);
    child.stdout?.on("data", keep);
    child.stderr?.on("data", keep);

    const deadline = Date.now() + START_TIMEOUT_MS;
    while (isRunning() && Date.now() < deadline) {
      try {
        await probe();
        return;
      } catch {
        await sleep(100);
      }
    }
    await dispose();
    throw new Error(`${command} did not start:\n${output}`);
  }

  async function stop() {
    if (!isRunning()) return;
    child.kill(stopSignal);
    await once(child, "exit");
  }

  async function dispose() {
    await stop();
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  }

  await start();
  return { start, stop, [Symbol.asyncDispose]: dispose };
}

export async function probePort(port: number): Promise<void> {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect");
  socket.destroy();
}
