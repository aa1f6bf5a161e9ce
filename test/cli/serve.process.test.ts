import { existsSync } from "node:fs";
import { mkdir, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { HOOK, webhook, yamlOf } from "../operations/support.ts";
import { runCli, spawnServe } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";

async function folderWith(...flows: object[]) {
  const cwd = scratchFolder();
  await mkdir(join(cwd, "flows"));
  for (const [index, flow] of flows.entries())
    await writeFile(join(cwd, "flows", `${index}.yaml`), yamlOf({ id: "flow", ...flow }));
  return cwd;
}

describe("tripline serve", () => {
  it("makes a private token once, by which the CLI in the same folder finds its way in", async () => {
    const cwd = await folderWith({});
    const first = await spawnServe([], { cwd });
    await first.stop();
    const second = await spawnServe([], { cwd });

    expect(second.api.token).toBe(first.api.token);
    expect((await stat(join(second.data, "token"))).mode & 0o777).toBe(0o600);
    expect((await runCli(["flows", "--json"], { cwd })).json().total).toBe(1);
  });

  it("keeps its store and files from other users, in a data folder that they may enter", async () => {
    const cwd = await folderWith({});
    await mkdir(join(cwd, ".tripline"), { mode: 0o755 });

    const { data } = await spawnServe([], { cwd });

    for (const name of ["tripline.db", "tripline.db-wal", "files"]) {
      expect((await stat(join(data, name))).mode & 0o077, name).toBe(0);
    }
  });

  it("logs JSON with the setup link, and with no token, secret or webhook key", async () => {
    const cwd = await folderWith({ triggers: [webhook()] }, { id: "broken", "hush-hush-1234": true });
    const { api, stop } = await spawnServe([], { cwd, env: { TRIPLINE_SECRET_A: "hush-hush-1234" } });
    await api.ok(`POST ${HOOK}`);

    const { stdout, code } = await stop();

    const lines = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(code).toBe(0);
    expect(lines).toContainEqual(expect.objectContaining({ level: "error", msg: expect.stringContaining("******") }));
    expect(lines).toContainEqual(expect.objectContaining({ link: expect.stringContaining(`${api.url}/setup#`) }));
    for (const secret of [api.token, "hush-hush", "long-random-key"]) expect(stdout).not.toContain(secret);
  });

  it("tells a person what to try next, with a webhook whose key is no secret", async () => {
    const hidden = { id: "a", triggers: [webhook({ key: "{{ secret('A') }}" })] };
    const cwd = await folderWith(hidden, {
      triggers: [webhook(), { id: "files", type: "fs.local.Trigger", from: "in box" }],
    });
    const { api, output } = await spawnServe(["--log-format", "pretty"], {
      cwd,
      env: { TRIPLINE_SECRET_A: "hush-hush-1234" },
    });

    await expect.poll(() => output.stdout).toContain(`${api.url}/setup#`);
    expect(output.stdout).toContain(`' ${api.url}/api/v1${HOOK}\n`);
    expect(output.stdout).toContain(`> '${cwd}/in box/first.txt'`);
    expect(output.stdout).not.toContain("hush");
  });

  it("lets a running task finish on SIGTERM, is not ready meanwhile, and keeps what arrives then", async () => {
    const gate = join(scratchFolder(), "go");
    const tasks = [
      {
        id: "slow",
        type: "scripts.shell.Commands",
        commands: [`touch ${gate}.started; until [ -e ${gate} ]; do sleep 0.05; done; echo ran >> ${gate}`],
      },
    ];
    const cwd = await folderWith({ triggers: [webhook()], tasks });
    const first = await spawnServe([], { cwd });
    const running = await first.api.ok(`POST ${HOOK}`);
    await expect.poll(() => existsSync(`${gate}.started`)).toBe(true);

    const stopped = first.stop();
    await expect.poll(async () => (await first.api.ask("GET //readyz")).status).toBe(503);
    const late = await first.api.ok(`POST ${HOOK}`);
    await writeFile(gate, "");
    expect((await stopped).code).toBe(0);
    expect((await stat(gate)).size).toBe("ran\n".length);

    const { api } = await spawnServe([], { cwd });
    for (const { id } of [running, late])
      await expect.poll(async () => (await api.ok(`GET /executions/${id}`)).state.current).toBe("SUCCESS");
    expect((await stat(gate)).size).toBe(2 * "ran\n".length);
  });

  it("says in one line what is wrong with a setting, a port or a data folder", async () => {
    const { api, cwd } = await spawnServe([], { cwd: await folderWith() });

    const failures = await Promise.all([
      runCli(["serve", "--retention", "soon"]),
      runCli(["serve", "--port", new URL(api.url).port]),
      runCli(["serve", "--port", "0"], { cwd }),
    ]);

    expect(failures).toMatchObject([
      { code: 1, stderr: expect.stringMatching(/^--retention cannot be "soon"/) },
      { code: 1, stderr: expect.stringMatching(/^Port \d+ on 127.0.0.1 is in use/) },
      { code: 1, stderr: expect.stringMatching(/^Another Tripline process/) },
    ]);
    expect((await runCli(["flows"], { cwd })).code).toBe(0);
  });
});
