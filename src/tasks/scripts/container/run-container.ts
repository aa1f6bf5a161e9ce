import { chmod, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { shellWords } from "../../../model/shell-words.ts";
import type { TaskContext } from "../../../plugin/task.ts";
import { createLayout } from "../folder/layout.ts";
import type { Job } from "../job.ts";
import { inheritedEnvironment } from "../process/environment.ts";
import { feed } from "../process/feed.ts";
import { runProcess, type Sinks } from "../process/run-process.ts";
import { requireEngine } from "./engine.ts";
import { ensureImage } from "./image.ts";
import type { ContainerOptions } from "./runner-fields.ts";

export async function runContainer(
  context: TaskContext<unknown>,
  job: Job,
  options: ContainerOptions,
  sinks: Sinks,
): Promise<number> {
  const { host } = context;
  const engine = await requireEngine(host, options.image);
  const image = await ensureImage(context, engine, options);
  const name = `tripline-${job.id}`;
  const [entryPoint = "", ...entryArgs] = options.entryPoint ?? [];
  const flags = [`--name=${name}`, `--entrypoint=${entryPoint}`, ...flagsFor(job, options)];
  const args = [engine, "run", ...flags, "--", image, ...entryArgs, "/bin/sh", "-s"];
  const input = launcher({ ...job, env: { ...host.shared(inheritedEnvironment).passed, ...job.env } });

  // The image's user may be anyone. Other users of this machine cannot enter the folder above these.
  for (const folder of [job.folder, ...job.mounts]) await chmod(folder, 0o777);

  const record = join(host.shared(createLayout).containers, name);
  await writeFile(record, engine, { flush: true });
  try {
    const source = `printf %s ${shellWords(input)} | ${shellWords(...args)}`;
    return await runProcess(context, { source, env: process.env, container: { engine, name } }, sinks);
  } finally {
    await rm(record, { force: true });
  }
}

function flagsFor({ folder, mounts }: Job, options: ContainerOptions): string[] {
  const { user, volumes = [], networkMode, extraHosts, cpu, memory, shmSize } = options;
  const values = {
    workdir: folder,
    // `z` lets the container use the folder where SELinux is on.
    volume: [...[folder, ...mounts].map((path) => `${path}:${path}:z`), ...volumes],
    user,
    network: networkMode,
    "add-host": extraHosts,
    cpus: cpu?.cpus,
    memory: memory?.memory,
    "memory-swap": memory?.memorySwap,
    "memory-reservation": memory?.memoryReservation,
    "shm-size": shmSize,
  };
  const chosen = Object.entries(values).flatMap(([flag, value]) =>
    [value ?? []].flat().map((one) => `--${flag}=${one}`),
  );
  return ["--rm", "--interactive", "--pull=never", "--stop-timeout=0", "--log-driver=none", ...chosen];
}

function launcher({ interpreter = ["/bin/sh", "-c"], source, env }: Job): string {
  // A service that is not root could not otherwise remove the folders that the container's user makes.
  const umask = process.getuid?.() === 0 ? [] : ["umask 0"];
  return feed(env, [...umask, `exec ${shellWords(...interpreter, source)}`]);
}
