import { execFile } from "node:child_process";
import { readdir, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import type { Host } from "../../../plugin/ports.ts";
import { TaskError } from "../../../plugin/task-error.ts";

const ENGINES = ["docker", "podman"] as const;
const ANSWER_TIMEOUT_MS = 30_000;

export type Engine = (typeof ENGINES)[number];

/** For `host.shared`. It remembers an engine but not the lack of one, which may be started later. */
export function createEngineFinder(): () => Promise<Engine | undefined> {
  let search: Promise<Engine | undefined> | undefined;
  return async () => {
    search ??= firstWorkingEngine();
    const engine = await search;
    if (!engine) search = undefined;
    return engine;
  };
}

async function firstWorkingEngine(): Promise<Engine | undefined> {
  for (const engine of ENGINES) {
    // Docker's client fails this when it has no engine to talk to.
    if (await succeeds(engine, ["version"])) return engine;
  }
  return undefined;
}

export async function requireEngine(host: Host, image: string): Promise<Engine> {
  const engine = await host.shared(createEngineFinder)();
  if (engine) return engine;
  throw new TaskError("script.no-container-engine", {
    problem: `This script asks for the image ${image}, but neither Docker nor Podman is working on this machine.`,
    fix: "Start or install one, or give Tripline --task-runner process to run every script without a container.",
  });
}

export function succeeds(engine: string, args: string[]): Promise<boolean> {
  return new Promise((resolve) => execFile(engine, args, { timeout: ANSWER_TIMEOUT_MS }, (error) => resolve(!error)));
}

/** Removes the containers that are on record in `folder`: those that not even the reaper lived to remove. */
export async function removeRecordedContainers(folder: string): Promise<void> {
  const remove = async (name: string): Promise<void> => {
    const record = join(folder, name);
    const recorded = await readFile(record, "utf8");
    const engine = ENGINES.find((known) => known === recorded);
    // An engine that is not up yet is asked again at the next start.
    if (engine && !(await succeeds(engine, ["rm", "--force", name])) && !(await succeeds(engine, ["version"]))) return;
    await rm(record);
  };
  await Promise.all((await readdir(folder)).map(remove));
}
