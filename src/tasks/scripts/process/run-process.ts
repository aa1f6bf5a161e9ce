import { type ChildProcess, spawn } from "node:child_process";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { describeError } from "../../../model/problem.ts";
import type { TaskContext } from "../../../plugin/task.ts";
import { TaskError } from "../../../plugin/task-error.ts";
import { type ContainerName, createReaper, type Reaper } from "./reaper.ts";

/** How long a script has to tidy up after SIGTERM, and how long its children may go on printing after it exits. */
const GRACE_MS = 2000;

export type Supervisor = Pick<TaskContext<unknown>, "host" | "onAbort">;

export interface TextSink {
  write(text: string): void;
  end(): void;
}

export interface Sinks {
  stdout: TextSink;
  stderr: TextSink;
}

export interface Launch {
  /** For /bin/sh, which gets `args` as `$@`. */
  source: string;
  args?: string[];
  folder?: string;
  env: NodeJS.ProcessEnv;
  input?: string;
  /** The container that the process starts, to be removed if the process is cut short. */
  container?: ContainerName;
}

/** Gives the exit code, or throws the reason for an abort. Either way, nothing that the process started is left. */
export async function runProcess({ host, onAbort }: Supervisor, launch: Launch, sinks: Sinks): Promise<number> {
  let abortReason: Error | undefined;
  const aborted = new Promise<void>((resolve) =>
    onAbort((reason) => {
      abortReason = reason;
      resolve();
    }),
  );
  if (abortReason) throw abortReason;

  const reaper = host.shared(createReaper);
  const child = await start(launch, reaper);
  const session = child.pid as number;
  const exited = new Promise((resolve) => child.once("exit", resolve));
  const closed = new Promise((resolve) => child.once("close", resolve));
  forward(child.stdout as Readable, sinks.stdout);
  forward(child.stderr as Readable, sinks.stderr);
  child.stdin?.on("error", () => "Its exit code says why it did not read.").end(launch.input);

  await Promise.race([exited, aborted]);
  if (abortReason) signalGroup(session, "SIGTERM");
  const endedByItself = (await within(GRACE_MS, closed)) && !abortReason && !child.signalCode;
  if (!endedByItself || signalGroup(session, 0)) {
    await reaper.reap(session, launch.container);
    // A daemon that left the session can hold the pipes for ever.
    if (!(await within(GRACE_MS, closed))) for (const pipe of child.stdio) pipe?.destroy();
  }
  reaper.release(session, launch.container);

  sinks.stdout.end();
  sinks.stderr.end();
  if (abortReason) throw abortReason;
  return child.exitCode ?? 128 + constants.signals[child.signalCode ?? "SIGKILL"];
}

async function start(
  { source, args = [], folder, env, input, container }: Launch,
  reaper: Reaper,
): Promise<ChildProcess> {
  try {
    const child = spawn("/bin/sh", ["-c", `${reaper.enlistment(container)} ${source}`, "sh", ...args], {
      cwd: folder,
      env,
      detached: true,
      stdio: [input === undefined ? "ignore" : "pipe", "pipe", "pipe", reaper.channel],
    });
    return child.pid === undefined ? await new Promise((_, reject) => child.once("error", reject)) : child;
  } catch (cause) {
    const isTooLarge = (cause as NodeJS.ErrnoException).code === "E2BIG";
    throw new TaskError("script.not-started", {
      problem: `The script could not be started: ${isTooLarge ? "its commands and values are too large" : describeError(cause)}.`,
      fix: isTooLarge ? "Pass large text through inputFiles." : undefined,
      cause,
    });
  }
}

function forward(pipe: Readable, sink: TextSink): void {
  pipe.setEncoding("utf8").on("data", (text: string) => {
    sink.write(text);
    // One chunk for each turn of the event loop, so that a flood of output holds up only the script.
    pipe.pause();
    setImmediate(() => pipe.resume());
  });
}

/** False when the group has no member left. */
function signalGroup(leader: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-leader, signal);
  } catch {
    return false;
  }
}

/** Real time, since that is what processes live in. */
function within(milliseconds: number, event: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, milliseconds, false);
    void event.then(() => {
      clearTimeout(timer);
      resolve(true);
    });
  });
}
