import { type ChildProcess, spawn } from "node:child_process";
import { describeError } from "../../../model/problem.ts";
import { startReaper } from "./reaper.ts";
import { type Order, type Report, reporter, spawnerProgram } from "./spawner-program.ts";

const IDLE_MS = 60_000;

// The less memory and the fewer threads a process has, the faster it forks.
const NODE_FLAGS = ["--max-semi-space-size=1", "--no-opt", "--single-threaded"];
const SOURCE = `(${spawnerProgram})(require("node:child_process").spawn, (${reporter})())`;

export interface Spawned {
  /** Stops waiting for its output. */
  abandon(): void;
  /** Call it last, with the entry that the process gave the reaper. */
  release(entry: string | undefined): void;
}

/** For `host.shared`. */
export function createSpawner(): Spawner {
  return new Spawner();
}

/**
 * Starts processes from a small process of its own. A fork costs in proportion to the parent's memory, so forking the
 * service would be slower, and would stall all its other work meanwhile.
 */
export class Spawner implements Disposable {
  private helpers: { spawner: ChildProcess; reaper: ChildProcess } | undefined;
  private readonly listeners = new Map<number, (report: Report) => void>();
  private lastId = 0;
  private idleTimer: NodeJS.Timeout | undefined;

  /** Feeds `input` to a new shell, which has no environment and leads a session of its own. */
  spawn(input: string, listener: (report: Report) => void): Spawned {
    clearTimeout(this.idleTimer);
    this.helpers ??= this.start();
    const id = ++this.lastId;
    this.listeners.set(id, listener);
    this.send({ id, kind: "run", input });

    return {
      abandon: () => this.send({ id, kind: "abandon" }),
      release: (entry) => {
        if (!this.listeners.delete(id)) return;
        if (entry) this.helpers?.reaper.stdin?.write(`- ${entry}\n`);
        if (this.listeners.size === 0) this.idleTimer = setTimeout(() => this[Symbol.dispose](), IDLE_MS).unref();
      },
    };
  }

  [Symbol.dispose](): void {
    this.stop("the service is stopping");
  }

  private start(): NonNullable<Spawner["helpers"]> {
    const reaper = startReaper();
    // Detached, so that Ctrl-C leaves running scripts to the service's own drain.
    const spawner = spawn(process.execPath, [...NODE_FLAGS, "--eval", SOURCE], {
      stdio: ["ignore", "ignore", "ignore", reaper.stdin ?? "ignore", "ipc"],
      env: { ...process.env, NODE_OPTIONS: undefined },
      detached: true,
    });
    spawner.on("message", (reports: Report[]) => {
      for (const report of reports) this.receive(report);
    });

    const helpers = { spawner, reaper };
    const lose = (cause: unknown): void => {
      const why = cause instanceof Error ? describeError(cause) : "it was ended";
      if (this.helpers === helpers) this.stop(`the process that watches over scripts is gone (${why})`);
    };
    for (const helper of [spawner, reaper]) helper.on("error", lose).on("exit", lose);
    reaper.stdin?.on("error", lose);
    return helpers;
  }

  private receive(report: Report): void {
    this.listeners.get(report.id)?.(report);
    if (report.kind === "output" && report.isPaused)
      this.send({ id: report.id, kind: "resume", stream: report.stream });
  }

  private send(order: Order): void {
    this.helpers?.spawner.send?.(order);
  }

  private stop(message: string): void {
    clearTimeout(this.idleTimer);
    this.helpers?.spawner.kill("SIGKILL");
    this.helpers?.reaper.stdin?.destroy();
    this.helpers = undefined;
    for (const [id, listener] of this.listeners) listener({ id, kind: "failed", message });
    this.listeners.clear();
  }
}
