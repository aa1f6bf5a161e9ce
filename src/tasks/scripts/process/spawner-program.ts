import type { ChildProcess, spawn } from "node:child_process";

export type StreamName = "stdout" | "stderr";

export interface SpawnOrder {
  /** For /bin/sh. */
  args: string[];
  folder: string | undefined;
  env: NodeJS.ProcessEnv;
  input: string | undefined;
}

export type Order = { id: number } & (
  | { kind: "spawn"; order: SpawnOrder }
  | { kind: "resume"; stream: StreamName }
  | { kind: "abandon" }
);

export type Report = { id: number } & (
  | { kind: "started"; pid: number }
  | { kind: "failed"; code: string | undefined; message: string }
  | { kind: "output"; stream: StreamName; text: string; isPaused: boolean }
  | { kind: "exited"; code: number | null; signal: NodeJS.Signals | null }
  | { kind: "closed" }
);

/**
 * All that the spawner process runs. It is sent there as source text, so it can use nothing from outside itself, and no
 * named inner functions, for which compilers add helpers. Its descriptor 3 is the reaper's channel.
 */
export function spawnerProgram(start: typeof spawn, report: (report: Report) => void): void {
  const charactersPerTurn = 32 * 1024;
  const children = new Map<number, ChildProcess>();

  process.on("disconnect", () => process.exit());
  process.on("message", (message: Order) => {
    const { id } = message;
    if (message.kind === "resume") return void children.get(id)?.[message.stream]?.resume();
    if (message.kind === "abandon") return void children.get(id)?.stdio.map((pipe) => pipe?.destroy());

    const { args, folder, env, input } = message.order;
    new Promise<void>((_, reject) => {
      const stdin = input === undefined ? "ignore" : "pipe";
      const child = start("/bin/sh", args, { cwd: folder, env, detached: true, stdio: [stdin, "pipe", "pipe", 3] });
      child.on("error", reject);
      if (child.pid === undefined) return;
      children.set(id, child);
      report({ id, kind: "started", pid: child.pid });

      // If it does not read its input, its exit code says why.
      child.stdin?.on("error", () => undefined).end(input);
      for (const stream of ["stdout", "stderr"] as const) {
        let sent = 0;
        child[stream]?.setEncoding("utf8").on("data", (text: string) => {
          // A flood of output waits for the service, and so holds up only the script.
          sent += text.length;
          const isPaused = sent >= charactersPerTurn;
          report({ id, kind: "output", stream, text, isPaused });
          if (!isPaused) return;
          child[stream]?.pause();
          sent = 0;
        });
      }
      child.on("exit", (code, signal) => report({ id, kind: "exited", code, signal }));
      child.on("close", () => {
        children.delete(id);
        report({ id, kind: "closed" });
      });
    }).catch((error: NodeJS.ErrnoException) =>
      report({ id, kind: "failed", code: error.code, message: error.message }),
    );
  });
}
