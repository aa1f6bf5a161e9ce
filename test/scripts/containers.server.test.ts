import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from "vitest";
import { manualClock } from "../support/clock.ts";
import { runOnce, serviceWith, storedFile } from "../support/one-task.ts";
import { lacks } from "../support/servers/lacks.ts";
import { type Podman, pythonInContainers, startPodman } from "../support/servers/podman.ts";
import { locate } from "../support/servers/programs.ts";
import { startRegistry } from "../support/servers/registry.ts";
import { python, shell } from "./support.ts";

const DOCKER = "io.kestra.plugin.scripts.runner.docker.Docker";
const inContainer = { containerImage: "tiny" };
const WHERE = "cat /etc/image-name 2>/dev/null || echo local";

describe.skipIf(await lacks("podman", "python", "registry"))("a script in a container", () => {
  let podman: Podman;
  let wheels: string;
  beforeAll(async () => {
    const machinePython = await pythonInContainers();
    wheels = join(dirname(await locate("python")), "../wheels");
    podman = await startPodman({ sharing: machinePython.folders });
    await podman.importImage("tiny", machinePython.path);
    await podman.importImage("docker.io/library/ubuntu");
  });
  afterAll(() => podman?.[Symbol.asyncDispose]());
  beforeEach(() => Object.entries(podman.env).forEach(([name, value]) => void vi.stubEnv(name, value)));
  afterEach(async () => {
    expect(await podman.containers()).toEqual([]);
    vi.unstubAllEnvs();
  });

  it("gets its files and values, and gives its outputs", async () => {
    const text = 'it\'s "$HOME"\nover `two` lines';
    const commands = [WHERE, "echo", "cat in > out", 'printf %s {{ trigger.body.text }} "$PASSED$KEPT$OWN" >> out'];
    const keys = { inputFiles: { in: "file " }, outputFiles: ["out"], env: { OWN: "own" }, ...inContainer };
    vi.stubEnv("PASSED", " passed ").stubEnv("KEPT", "kept");
    const task = shell([...commands, `echo '::{"outputs":{"n":1}}::'`], keys);
    const { out, messages, service } = await runOnce(task, { text }, { settings: { passEnv: ["PASSED"] } });
    expect([messages, out.vars]).toEqual([["tiny"], { n: 1 }]);
    expect(String(await storedFile(service, out.outputFiles.out))).toBe(`file ${text} passed own`);
  });

  it.each([
    [{ taskRunner: { type: DOCKER } }, {}, "docker.io/library/ubuntu"],
    [{ runner: "DOCKER", docker: { image: "tiny" } }, {}, "tiny"],
    [{ ...inContainer, taskRunner: { type: "core.runner.Process" } }, {}, "local"],
    [inContainer, { taskRunner: "process" }, "local"],
  ])("with %j and the settings %j runs in %s", async (keys, settings, where) => {
    expect((await runOnce(shell(WHERE, keys), {}, { settings })).messages).toEqual([where]);
  });

  it("takes the task runner's options, and reports its exit code", async () => {
    const options = {
      user: "1234",
      entryPoint: ["env", "VIA=entry"],
      volumes: [`${wheels}:/mounted:ro`],
      shmSize: "8MB",
    };
    const task = shell(["touch writable", "test -d /mounted", 'echo "$(id -u) $VIA"', "exit 7"], {
      taskRunner: { type: DOCKER, image: "tiny", networkMode: "none", ...options },
    });
    expect(await runOnce(task)).toMatchObject({ out: { exitCode: 7 }, messages: ["1234 entry", expect.anything()] });
  });

  it("installs Python dependencies once", async () => {
    const env = { PIP_NO_INDEX: "1", PIP_FIND_LINKS: wheels };
    const { run } = await serviceWith(
      python("import idna\nprint('imported')", { dependencies: ["idna"], env, ...inContainer }),
    );
    expect((await run()).messages).toEqual(expect.arrayContaining(["Installing idna", "imported"]));
    expect((await run()).messages).toEqual(["imported"]);
  });

  it.each(["KILLED", "FAILED"])("is removed before its execution ends %s", async (state) => {
    const clock = manualClock();
    const { service, begin, finished } = await serviceWith(shell("sleep 300", { timeout: "PT1M", ...inContainer }), {
      clock,
    });
    const id = await begin();
    await expect.poll(() => podman.run("ps", "--quiet")).not.toBe("");
    if (state === "KILLED") await service.kill(id);
    else clock.advance("PT1M");
    expect((await finished(id)).state).toBe(state);
  });

  it("that outlived a crash is removed at the next start, with its folder", async () => {
    const { service, run } = await serviceWith(shell("true"));
    await run();
    await service.stop();
    const scripts = join(service.settings.data, "scripts");
    await podman.run("run", "--detach", "--stop-timeout=0", "--name=tripline-left", "tiny", "sleep", "300");
    writeFileSync(join(scripts, "containers/tripline-left"), "podman");
    mkdirSync(join(scripts, "work/left/deep"), { recursive: true });

    await service.start();
    expect([...readdirSync(join(scripts, "containers")), ...readdirSync(join(scripts, "work"))]).toEqual([]);
  });

  it("pulls its image from a private registry, given the password", async () => {
    await using registry = await startRegistry();
    const image = `${registry.host}/private`;
    await podman.run("push", `--creds=${registry.username}:${registry.password}`, "tiny", image);
    const pulling = (password: string) =>
      shell(WHERE, { taskRunner: { type: DOCKER, image, credentials: { username: registry.username, password } } });

    expect((await runOnce(pulling("wrong"))).error).toMatch(/could not be pulled.*taskRunner\.credentials/);
    expect((await runOnce(pulling(registry.password))).messages).toEqual([`Pulling ${image}.`, "tiny"]);
  });
});
