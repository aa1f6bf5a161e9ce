import { spawn } from "node:child_process";
import { describe, expect, it, onTestFinished } from "vitest";
import { MARK_VARIABLE, reap, reaperEntry } from "../../src/tasks/scripts/process/reaper.ts";
import { isRunning } from "./support.ts";

function sessionLeader(env: Record<string, string> = {}): number {
  const child = spawn("/bin/sleep", ["300"], { detached: true, stdio: "ignore", env });
  onTestFinished(() => void child.kill("SIGKILL"));
  return child.pid as number;
}

describe.runIf(process.platform === "linux")("ending what a script left", () => {
  it("spares a process that has since been given the script's process id", async () => {
    const mark = crypto.randomUUID();
    const [stranger, stray] = [sessionLeader(), sessionLeader({ [MARK_VARIABLE]: mark })];
    await reap(reaperEntry(stranger, { mark }), { hasExited: true });
    expect([isRunning(stranger), isRunning(stray)]).toEqual([true, false]);
  });

  it("spares a process that only quotes the script's mark in another variable", async () => {
    const mark = crypto.randomUUID();
    const [script, stranger] = [sessionLeader(), sessionLeader({ REPORT: `${MARK_VARIABLE}=${mark}` })];
    await reap(reaperEntry(script, { mark }), { hasExited: false });
    expect([isRunning(stranger), isRunning(script)]).toEqual([true, false]);
  });
});
