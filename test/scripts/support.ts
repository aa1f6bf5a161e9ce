import { readFileSync } from "node:fs";
import { expect } from "vitest";

export const shell = (commands: string | string[], keys: object = {}) => ({
  type: "scripts.shell.Commands",
  commands: [commands].flat(),
  ...keys,
});
export const python = (script: string, keys: object = {}) => ({ type: "scripts.python.Script", script, ...keys });
export const node = (script: string, keys: object = {}) => ({ type: "scripts.node.Script", script, ...keys });

/** A zombie has ended, though its new parent has yet to notice. */
export function isRunning(pid: number | string): boolean {
  try {
    return !/\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}

/** Waits until a script has written so many lines to the file. */
export async function linesIn(file: string, count: number): Promise<string[]> {
  const read = () => readFileSync(file, "utf8").split("\n").slice(0, -1);
  await expect.poll(() => read().length).toBeGreaterThanOrEqual(count);
  return read();
}

/** Commands that start children in and out of the script's process group and session, and write all four pids to the file. */
export function familyOfProcesses(file: string): string[] {
  return [
    "trap '' TERM",
    `echo $$ >> ${file}`,
    `sleep 300 & echo $! >> ${file}`,
    `timeout 300 sleep 300 & echo $! >> ${file}`,
    `setsid sleep 300 & echo $! >> ${file}`,
    "wait",
  ];
}
