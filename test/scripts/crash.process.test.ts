import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { runCli, spawnCli, spawnServe } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startPodman } from "../support/servers/podman.ts";
import { familyOfProcesses, isRunning, linesIn, shell } from "./support.ts";

function writeFlow(cwd: string, tasks: object[]) {
  mkdirSync(join(cwd, "flows"));
  writeFileSync(join(cwd, "flows/flow.yaml"), stringify({ id: "flow", namespace: "test", tasks }));
}

/** Kills the service with SIGKILL once `isUnderWay`, then waits for `isGone`, and has a new one finish the execution. */
async function crash(cwd: string, env: object, isUnderWay: () => unknown, isGone: () => unknown) {
  const first = await spawnServe([], { cwd, env });
  const { id } = await first.api.ok("POST /executions/test/flow");
  await expect.poll(isUnderWay).toBe(true);
  await first.stop("SIGKILL");
  await expect.poll(isGone).toBe(true);

  writeFileSync(join(cwd, "restarted"), "");
  const { api, data } = await spawnServe([], { cwd, env });
  await expect.poll(async () => (await api.ok(`GET /executions/${id}`)).state.current).toBe("SUCCESS");
  await expect
    .poll(() => ["work", "shared", "containers"].flatMap((name) => readdirSync(join(data, "scripts", name))))
    .toEqual([]);
}

describe.runIf(process.platform === "linux")("kill -9 of the service", () => {
  it("ends a script and all its children, and the WorkingDirectory goes on after a restart", async () => {
    const cwd = scratchFolder();
    const pids = join(cwd, "pids");
    const tasks = [
      shell(["touch kept", `echo ran >> ${cwd}/runs`], { id: "first" }),
      shell([`if [ -e ${cwd}/restarted ]; then test -e kept; exit; fi`, ...familyOfProcesses(pids)], { id: "second" }),
    ];
    writeFlow(cwd, [{ id: "folder", type: "core.flow.WorkingDirectory", tasks }]);
    const running = () => (existsSync(pids) ? readFileSync(pids, "utf8").trim().split("\n").filter(isRunning) : []);

    await crash(
      cwd,
      {},
      () => running().length === 4,
      () => running().length === 0,
    );
    expect(readFileSync(join(cwd, "runs"), "utf8")).toBe("ran\n");
  });

  it("ends the script of `tripline run` too", async () => {
    const cwd = scratchFolder();
    writeFlow(cwd, [shell(familyOfProcesses(join(cwd, "pids")), { id: "task" })]);
    const { stop } = await spawnCli(["run", "flows/flow.yaml"], { cwd, env: { TMPDIR: cwd } });
    const pids = await linesIn(join(cwd, "pids"), 4);
    await stop("SIGKILL");
    await expect.poll(() => pids.filter(isRunning)).toEqual([]);
  });
});

describe.skipIf(await lacks("podman"))("kill -9 while a container runs", () => {
  it("removes the container without waiting for a restart", async () => {
    await using podman = await startPodman();
    await podman.importImage("tiny");
    const cwd = scratchFolder();
    const taskRunner = { type: "scripts.runner.docker.Docker", image: "tiny", volumes: [`${cwd}:/outside`] };
    writeFlow(cwd, [
      shell("[ -e /outside/restarted ] || { touch /outside/begun; sleep 300; }", { id: "task", taskRunner }),
    ]);

    await crash(
      cwd,
      podman.env,
      () => existsSync(join(cwd, "begun")),
      async () => (await podman.containers()).length === 0,
    );
  });
});

it("runs a script that names an image locally with `run --task-runner process`", async () => {
  const cwd = scratchFolder();
  writeFlow(cwd, [shell("echo $((6 * 7))", { id: "task", containerImage: "alpine" })]);
  const { code, stdout, stderr } = await runCli(["run", "flows/flow.yaml", "--task-runner", "process"], { cwd });
  expect([code, stdout + stderr]).toEqual([0, expect.stringMatching(/ 42$/m)]);
});
