import type { ChildProcess, SpawnOptions, spawn } from "node:child_process";

export type StreamName = "stdout" | "stderr";

export type Order = { id: number } & (
  | { kind: "run"; input: string }
  | { kind: "resume"; stream: StreamName }
  | { kind: "abandon" }
);

export type Report = { id: number } & (
  | { kind: "started"; pid: number }
  | { kind: "failed"; message: string }
  | { kind: "output"; stream: StreamName; text: string; isPaused: boolean }
  | { kind: "exited"; code: number | null; signal: NodeJS.Signals | null }
  | { kind: "closed" }
);

// The functions below are all that the spawner process runs. They are sent there as source text, so they can use
// nothing from outside themselves, and no named inner functions, for which compilers add helpers.

/** Sends each turn's reports together, which wakes the service less often. */
export function reporter(): (report: Report) => void {
  const reports: Report[] = [];
  return (report) => {
    if (reports.push(report) === 1) setImmediate(() => process.send?.(reports.splice(0)));
  };
}

/** Keeps a shell started and waiting, so that a script need not wait for a fork. Descriptor 3 is the reaper's input. */
export function spawnerProgram(start: typeof spawn, report: (report: Report) => void): void {
  const charactersPerTurn = 32 * 1024;
  // A waiting shell with no variable at all would be taken for a stray process.
  const options: SpawnOptions = { cwd: "/", env: { PWD: "/" }, detached: true, stdio: ["pipe", "pipe", "pipe", 3] };
  const running = new Map<number, ChildProcess>();
  const shells = {
    spare: undefined as ChildProcess | undefined,
    // A shell that could not start has no pid, which is noticed when it is needed.
    start: () => start("/bin/sh", ["-s"], options).on("error", () => undefined),
  };

  process.on("disconnect", () => process.exit());
  process.on("message", (order: Order) => {
    const { id } = order;
    if (order.kind === "resume") return void running.get(id)?.[order.stream]?.resume();
    if (order.kind === "abandon") return void running.get(id)?.stdio.map((pipe) => pipe?.destroy());

    const { spare } = shells;
    const shell = spare?.pid && spare.exitCode === null && spare.signalCode === null ? spare : shells.start();
    shells.spare = undefined;
    if (shell.pid === undefined)
      return void shell.on("error", ({ message }) => report({ id, kind: "failed", message }));
    running.set(id, shell);
    report({ id, kind: "started", pid: shell.pid });

    // If it does not read its input, its exit says why.
    shell.stdin?.on("error", () => undefined).end(order.input);
    for (const stream of ["stdout", "stderr"] as const) {
      let sent = 0;
      shell[stream]?.setEncoding("utf8").on("data", (text: string) => {
        // A flood of output waits for the service, and so holds up only the script.
        sent += text.length;
        const isPaused = sent >= charactersPerTurn;
        report({ id, kind: "output", stream, text, isPaused });
        if (!isPaused) return;
        shell[stream]?.pause();
        sent = 0;
      });
    }
    shell.on("exit", (code, signal) => report({ id, kind: "exited", code, signal }));
    shell.on("close", () => {
      running.delete(id);
      report({ id, kind: "closed" });
      // After the report has gone, so that the fork overlaps with the service storing the result.
      setImmediate(() => {
        shells.spare ??= shells.start();
      });
    });
  });
}
