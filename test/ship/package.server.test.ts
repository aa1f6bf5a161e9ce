// These install the last commit, not the working tree.
import { once } from "node:events";
import { mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { spawnTethered } from "../support/servers/daemon.ts";
import { run } from "../support/servers/programs.ts";
import { QUIET_NPM } from "./support/npm.ts";

const INSTALL_TIMEOUT_MS = 900_000;

const readJson = async (file: string) => JSON.parse(await readFile(file, "utf8"));

it("leaves no version of a library to be chosen at install time, but for the headers that better-sqlite3 is built with", async () => {
  const { packages } = await readJson("package-lock.json");
  const { dependencies } = await readJson("package.json");
  const ranges = Object.keys(dependencies)
    .filter((name) => name !== "better-sqlite3")
    .map((name) => packages[`node_modules/${name}`])
    .flatMap((each) => Object.entries({ ...each.dependencies, ...each.optionalDependencies }));
  expect([...Object.entries(dependencies), ...ranges].filter(([, range]) => !/^\d/.test(String(range)))).toEqual([]);
});

it("names no registry in the lock file", async () => {
  expect(await readFile("package-lock.json", "utf8")).not.toContain('"resolved"');
});

describe("the package", () => {
  let clone: string;
  const sources = { "npm pack": "", git: "" };

  beforeAll(async () => {
    clone = await mkdtemp(join(tmpdir(), "tripline-package-"));
    await run("git", ["clone", "--quiet", ".", clone]);
    await symlink(resolve("node_modules"), join(clone, "node_modules"));
    const { stdout } = await run("npm", ["pack", "--silent"], { cwd: clone });
    sources["npm pack"] = join(clone, stdout.trim().split("\n").at(-1) ?? "");
    sources.git = `git+${pathToFileURL(clone)}`;
  });

  afterAll(() => rm(clone, { recursive: true, force: true }));

  it.each(["npm pack", "git"] as const)(
    "installs from %s, and serves the starter flows and the UI",
    async (source) => {
      const cwd = scratchFolder();
      // What `npm test` tells its children about this checkout must not reach a user's npm.
      const inherited = Object.entries(process.env).filter(([name]) => !/^npm_(?!config_(registry|cache))/.test(name));
      const options = { cwd, env: { ...Object.fromEntries(inherited), ...QUIET_NPM } };
      await writeFile(join(cwd, "package.json"), "{}");
      await run("npm", ["install", sources[source]], options);

      const tripline = join(cwd, "node_modules/.bin/tripline");
      await run(tripline, ["init"], options);
      const service = spawnTethered(tripline, ["serve", "--port", "0", "--disk-reserve", "0"], options);
      onTestFinished(() => void service.kill("SIGKILL"));
      let output = "";
      for (const stream of [service.stdout, service.stderr]) stream?.on("data", (text) => (output += text));
      await expect.poll(() => output).toContain("Tripline is ready");

      await writeFile(join(cwd, "inbox/first.txt"), "hello");
      const executions = () => run(tripline, ["executions", "--state", "SUCCESS"], options);
      await expect.poll(async () => (await executions()).stdout, { interval: 1000 }).toContain("new_file");

      const url = (await readFile(join(cwd, ".tripline/url"), "utf8")).trim();
      const [, script = "no script"] = /<script[^>]* src="([^"]+)"/.exec(await (await fetch(url)).text()) ?? [];
      expect((await fetch(new URL(script, url))).headers.get("content-type")).toContain("javascript");

      const installed = (file: string) => readFile(join(cwd, "node_modules/tripline", file), "utf8");
      expect(await installed("LICENSE")).toContain("Apache License");
      expect(await installed("dist/THIRD-PARTY-NOTICES.txt")).toContain("@aws-sdk/client-s3");

      service.kill("SIGTERM");
      expect(await once(service, "exit")).toEqual([0, null]);
      expect(output).not.toContain("Warning");
    },
    INSTALL_TIMEOUT_MS,
  );
});
