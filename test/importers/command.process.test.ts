import { expect, it } from "vitest";
import { runCli } from "../support/cli.ts";
import { folderWith, schedule } from "./support.ts";

it("imports what it can, says what it could not, and exits 1", async () => {
  const cwd = folderWith({ "factory/a.json": schedule("nightly"), "factory/b.json": "{" });

  const { code, stdout } = await runCli(["import", "adf", "factory", "absent", "--out", "flows"], { cwd });

  expect(code).toBe(1);
  expect(stdout).toContain("Wrote flows/nightly.yaml");
  expect(stdout).toContain("factory/b.json:1:1  error");
  expect(stdout).toContain("absent:1:1  error");
  expect(stdout).toContain("ENV_ADF_FACTORY");
});

it("imports a crontab from standard input, in this machine's zone", async () => {
  const cwd = folderWith({});
  const options = { cwd, stdin: "0 9 * * * report\n", env: { TZ: "Asia/Tokyo" } };

  const imported = await runCli(["import", "crontab", "-", "--out", "flows", "--json"], options);
  const next = await runCli(["next", "flows/report.yaml", "--count", "1"], { cwd });

  expect([imported.code, imported.json().flows.length]).toEqual([0, 1]);
  expect(next.stdout).toContain("T09:00:00+09:00");
});
