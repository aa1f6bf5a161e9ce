import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { TestApi } from "./http.ts";
import { readJson } from "./json.ts";
import { builtCli } from "./run/shared.ts";
import { scratchFolder } from "./scratch.ts";

export interface CliOptions {
  /** An empty folder by default. */
  cwd?: string;
  env?: Record<string, string | undefined>;
  stdin?: string;
  /** A service to talk to. */
  api?: TestApi;
}

/** Starts the built `tripline`. It is killed when the test ends. */
export async function spawnCli(words: string[], { cwd = scratchFolder(), env, stdin = "", api }: CliOptions = {}) {
  const child = spawn(process.execPath, [await builtCli(), ...words], {
    cwd,
    env: { ...process.env, TRIPLINE_URL: api?.url, TRIPLINE_TOKEN: api?.token, ...env },
  });
  child.stdin.on("error", () => undefined).end(stdin);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"] as const) {
    child[name].setEncoding("utf8").on("data", (text) => {
      output[name] += text;
    });
  }
  const ended = once(child, "close").then(([code]) => ({
    ...output,
    code: code as number | null,
    json: () => readJson(output.stdout),
  }));
  const stop = (signal: NodeJS.Signals = "SIGTERM") => {
    child.kill(signal);
    return ended;
  };
  onTestFinished(async () => void (await stop("SIGKILL")));
  return { child, cwd, output, ended, stop };
}

/** Runs the built `tripline` to its end. */
export async function runCli(words: string[], options?: CliOptions) {
  return (await spawnCli(words, options)).ended;
}

/** Starts `tripline serve` on a free port, with `flows` and `.tripline` in `cwd`, and waits until it is ready. */
export async function spawnServe(flags: string[] = [], options: CliOptions = {}) {
  const serving = await spawnCli(["serve", "--port", "0", "--disk-reserve", "0", ...flags], options);
  const { child, output, cwd } = serving;
  const isReady = () => output.stdout.includes("Tripline is ready");
  await expect.poll(() => isReady() || child.exitCode !== null, { interval: 20 }).toBe(true);
  if (!isReady()) throw new Error(`The service did not start: ${(await serving.ended).stderr}`);

  const data = flags.includes("--data") ? (flags[flags.indexOf("--data") + 1] as string) : join(cwd, ".tripline");
  const read = async (name: string) => (await readFile(join(data, name), "utf8")).trim();
  return {
    ...serving,
    data,
    api: new TestApi(await read("url"), options.env?.TRIPLINE_TOKEN ?? (await read("token"))),
  };
}
