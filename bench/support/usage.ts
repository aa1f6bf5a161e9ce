// What processes cost, read from Linux's /proc.
import { readdirSync, readFileSync } from "node:fs";

const TICK_MS = 10;

/** Proportional set size, which counts shared pages once across the processes. */
export function memoryMiB(pids: number[]): number {
  const kibibytes = pids.map((pid) =>
    Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]),
  );
  return kibibytes.reduce((sum, each) => sum + each, 0) / 1024;
}

export function cpuMs(pids: number[]): number {
  const ticks = pids.map((pid) => {
    const [user, system] = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1]?.split(" ").slice(11, 13) ?? [];
    return Number(user) + Number(system);
  });
  return ticks.reduce((sum, each) => sum + each, 0) * TICK_MS;
}

/** Handed to the kernel for files and sockets, whether or not it has reached the disk. */
export function bytesWritten(pid: number): number {
  return Number(/^wchar: (\d+)/m.exec(readFileSync(`/proc/${pid}/io`, "utf8"))?.[1]);
}

/** To the microsecond, but only of the threads that still run. A process that has ended counts as nothing. */
export function exactCpuMs(pid: number): number {
  const nanosecondsOf = (thread: string): number =>
    Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, "utf8"), 10);
  try {
    return readdirSync(`/proc/${pid}/task`).reduce((sum, thread) => sum + nanosecondsOf(thread), 0) / 1e6;
  } catch {
    return 0;
  }
}
