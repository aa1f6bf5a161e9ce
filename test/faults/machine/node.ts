import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { spawnTethered } from "../../support/servers/daemon.ts";
import { until } from "../until.ts";

const RESTART_MS = 200;
const KEPT_OUTPUT_CHARS = 2000;

interface NodeOptions {
  name: string;
  port: number;
  /** The built service and its arguments. */
  args: string[];
  env: Record<string, string>;
  logFile: string;
  /** It ended by itself after it had been ready. One that cannot start, as while its store is down, just tries again. */
  onCrash(lastOutput: string): void;
}

/** One `tripline serve`, started again whenever it ends, as a service manager would. */
export class Node {
  readonly name: string;
  readonly url: string;
  private process: ChildProcess | undefined;
  private hasStarted = false;
  private isToEnd = false;
  private isDisposed = false;
  private readonly supervising: Promise<void>;

  constructor(private readonly options: NodeOptions) {
    this.name = options.name;
    this.url = `http://127.0.0.1:${options.port}`;
    this.supervising = this.supervise();
  }

  async isReady(): Promise<boolean> {
    const response = await fetch(`${this.url}/readyz`, { signal: AbortSignal.timeout(2000) });
    await response.arrayBuffer();
    return response.ok;
  }

  /** Resolves when its successor has started. */
  async end(signal: "SIGKILL" | "SIGTERM"): Promise<void> {
    const ending = this.process;
    this.isToEnd = true;
    ending?.kill(signal);
    await until(() => this.process !== ending && this.hasStarted);
  }

  async freezeWhile(waiting: () => Promise<unknown>): Promise<void> {
    const frozen = this.process;
    frozen?.kill("SIGSTOP");
    await waiting();
    frozen?.kill("SIGCONT");
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.isDisposed = true;
    this.process?.kill("SIGKILL");
    await this.supervising;
  }

  private async supervise(): Promise<void> {
    while (!this.isDisposed) {
      const output = await this.runOnce();
      if (this.hasStarted && !this.isToEnd && !this.isDisposed) this.options.onCrash(output);
      await sleep(RESTART_MS);
    }
  }

  private async runOnce(): Promise<string> {
    const { args, port, env, logFile } = this.options;
    this.hasStarted = false;
    this.isToEnd = false;
    this.process = spawnTethered(process.execPath, [...args, "--port", String(port)], { env });
    let output = "";
    const keep = (chunk: Buffer): void => {
      appendFileSync(logFile, chunk);
      this.hasStarted ||= chunk.includes("Tripline is ready");
      output = `${output}${chunk}`.slice(-KEPT_OUTPUT_CHARS);
    };
    this.process.stdout?.on("data", keep);
    this.process.stderr?.on("data", keep);
    await once(this.process, "close");
    return output;
  }
}
