import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, rm, statfs, truncate, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { run } from "../../support/servers/programs.ts";

const MIB = 1024 * 1024;
/** What is left when the disk is shrunk. It is under the service's default reserve, and more than a moment's writes. */
const LAST_BYTES = 64 * MIB;

export interface Disk extends AsyncDisposable {
  folder: string;
  /** Set where no file system could be mounted. The folder is then an ordinary one, and cannot be filled. */
  cannotFill?: string;
  fill(leaving: number): Promise<void>;
  free(): Promise<void>;
}

/** A file system in memory for the store, so that filling it takes nothing from the machine's disk. */
export async function mountDisk(folder: string, capacity: number): Promise<Disk> {
  await mkdir(folder);
  const mounting = run("mount", ["-t", "tmpfs", "-o", `size=${capacity}`, "tripline-faults", folder]);
  const cannotFill = await mounting.then(
    () => undefined,
    (error: Error) => `no tmpfs can be mounted here (${error.message.trim()})`,
  );
  // `read` returns when our end of the pipe closes, so the memory is given back even if this process is killed.
  const unmounter = spawn("sh", ["-c", 'read _; umount --lazy "$0"', folder], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  const ballast = join(folder, "ballast");
  const resize = (size: number) => run("mount", ["-o", `remount,size=${size}`, folder]);

  return {
    folder,
    cannotFill,
    async fill(leaving) {
      const { blocks, bfree, bsize } = await statfs(folder);
      await resize((blocks - bfree) * bsize + LAST_BYTES);
      await writeFile(ballast, Buffer.alloc(2 * LAST_BYTES)).catch((error: NodeJS.ErrnoException) => {
        if (error.code !== "ENOSPC") throw error;
      });
      if (leaving > 0) await truncate(ballast, Math.max(0, LAST_BYTES - leaving));
    },
    async free() {
      await resize(capacity);
      await rm(ballast);
    },
    async [Symbol.asyncDispose]() {
      unmounter.stdin.end();
      await once(unmounter, "exit");
    },
  };
}
