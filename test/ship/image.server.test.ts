import { chmod, mkdir, realpath, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { type Podman, startPodman } from "../support/servers/podman.ts";
import { locate, run } from "../support/servers/programs.ts";
import { QUIET_NPM } from "./support/npm.ts";

const BUILD_TIMEOUT_MS = 1_200_000;
const NODE = "/opt/node/bin/node";

const FLOW = `
id: probe
namespace: test
triggers:
  - { id: hook, type: core.trigger.Webhook, key: a-key-for-tests-0123456789, wait: true }
tasks:
  - id: script
    type: scripts.shell.Commands
    commands:
      - (sleep 0.1 &)
      - python -m venv env && env/bin/pip --version
`;

describe.skipIf(await lacks("podman", "buildah", "debian", "node"))("the image", () => {
  let podman: Podman;

  async function buildah(...args: string[]) {
    const { stdout } = await run("buildah", args, { env: { ...process.env, ...podman.env }, maxBuffer: 2 ** 26 });
    return stdout.trim();
  }

  /** Stands in for node:26-slim, which cannot be pulled. */
  async function makeBase() {
    const base = await buildah("from", "scratch");
    await buildah("add", "--quiet", base, await realpath(await locate("debian")), "/");
    await buildah("add", "--quiet", base, await realpath(dirname(dirname(await locate("node")))), "/opt/node");
    const env = { PATH: `/usr/local/bin:/usr/sbin:/usr/bin:${dirname(NODE)}`, ...QUIET_NPM };
    await buildah("config", ...Object.entries(env).map(([name, value]) => `--env=${name}=${value}`), base);
    const authorities = process.env.NODE_EXTRA_CA_CERTS;
    if (authorities) {
      await buildah("add", "--quiet", base, await realpath(authorities), "/etc/registry.pem");
      await buildah("config", "--env=NODE_EXTRA_CA_CERTS=/etc/registry.pem", base);
    }
    await buildah("commit", "--quiet", "--rm", base, "localhost/base");
  }

  beforeAll(async () => {
    podman = await startPodman({ wholeImages: true });
    await makeBase();
    const npmCache = join(homedir(), ".npm");
    await mkdir(npmCache, { recursive: true });
    await buildah(
      "build",
      "--isolation=chroot",
      "--ulimit=nofile=4096:4096",
      "--ulimit=nproc=1024:1024",
      // The OCI format has no place for a health check.
      "--format=docker",
      `--volume=${npmCache}:/root/.npm`,
      "--build-arg=BASE=localhost/base",
      "--file=infra/Dockerfile",
      "--tag=tripline",
      ".",
    );
  }, BUILD_TIMEOUT_MS);

  afterAll(() => podman?.[Symbol.asyncDispose]());

  async function start(name: string) {
    const flows = scratchFolder();
    await chmod(flows, 0o755);
    await writeFile(join(flows, "probe.yaml"), FLOW);
    const confined = ["--read-only", "--read-only-tmpfs=false", "--cap-drop=all", "--security-opt=no-new-privileges"];
    const volumes = [`--volume=${flows}:/flows:ro`, "--volume=data:/data"];
    await podman.run("run", "--detach", `--name=${name}`, ...confined, ...volumes, "tripline");
    const isHealthy = () => podman.run("healthcheck", "run", name).then(() => true);
    await expect.poll(isHealthy, { interval: 500 }).toBe(true);
    return (...command: string[]) => podman.run("exec", name, ...command);
  }

  it("runs Python as no root on a read-only root, reaps orphans, stops on SIGTERM and keeps its data", async () => {
    const inFirst = await start("first");
    expect(await inFirst("id", "-u")).toBe("10001\n");
    expect(await inFirst("node", "--version")).toMatch(/^v26\./);

    // A service that listened on 127.0.0.1 alone would not answer here.
    const origin = "http://127.0.0.2:8080";
    const hook = `${origin}/api/v1/executions/webhook/test/probe/a-key-for-tests-0123456789`;
    const call = "fetch(process.argv[1], { method: 'POST' }).then((answer) => answer.text()).then(console.log)";
    const { id, state } = JSON.parse(await inFirst("node", "-e", call, hook));
    expect(await inFirst("tripline", "logs", id)).toMatch(/pip \d/);
    expect(state.current).toBe("SUCCESS");
    const get = "fetch(process.argv[1]).then((answer) => answer.text()).then(console.log)";
    expect(await inFirst("node", "-e", get, origin)).toContain("<script");
    await expect.poll(() => inFirst("sh", "-c", "cat /proc/[0-9]*/status")).not.toContain("zombie");
    expect(await inFirst("tripline", "backup", "/tmp/backup.tar.gz")).toContain("1 execution");

    await podman.run("stop", "--time=60", "first");
    expect(await podman.run("inspect", "--format={{.State.ExitCode}}", "first")).toBe("0\n");
    expect(await podman.run("logs", "first")).toContain("Tripline has stopped");

    const inSecond = await start("second");
    expect(await inSecond("tripline", "executions")).toContain(id);
  }, 300_000);

  it("holds no compiler and no build tools", async () => {
    const look = "command -v g++; du -sm /opt/tripline | cut -f1";
    const megabytes = Number(await podman.run("run", "--rm", "--entrypoint=sh", "tripline", "-c", look));
    expect(megabytes).toBeLessThan(60);
  });

  it("is unhealthy while no service answers", async () => {
    const pretend = "echo http://127.0.0.1:8080 > /data/url; exec sleep 600";
    await podman.run(
      "run",
      "--detach",
      "--name=silent",
      "--stop-timeout=0",
      "--entrypoint=sh",
      "tripline",
      "-c",
      pretend,
    );
    await expect(podman.run("healthcheck", "run", "silent")).rejects.toMatchObject({ code: 1 });
  });
});
