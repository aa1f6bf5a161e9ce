import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { stringify } from "yaml";
import { ProgressBar } from "../../src/cli/progress-bar.ts";
import { runCli } from "../support/cli.ts";
import { serveHttp } from "../support/http.ts";
import { scratchFolder } from "../support/scratch.ts";
import { sqlite } from "../support/stores.ts";
import { timeService, windowed } from "./support.ts";

const HOURLY = { size: "PT1H", startTime: "2030-01-01" };

async function flowFile(triggers: object[], id = "flow", folder = scratchFolder()) {
  const file = join(folder, `${id}.yaml`);
  await writeFile(
    file,
    stringify({ id, namespace: "test", triggers, tasks: [{ id: "log", type: "core.log.Log", message: "" }] }),
  );
  return file;
}

describe("tripline next", () => {
  it("says a schedule in words with its zone, and keeps to UTC on a host in Tokyo", async () => {
    const file = await flowFile([{ id: "tick", type: "core.trigger.Schedule", cron: "0 9 * 1 5" }]);
    const { stdout } = await runCli(["next", file, "--after", "2027-01-25", "--count", "2"], {
      env: { TZ: "Asia/Tokyo" },
    });
    expect(stdout.split("\n")).toEqual([
      "tick: At 09:00, only on Fridays, only in January (UTC)",
      "DAY     DUE",
      "Friday  2027-01-29T09:00:00Z",
      "Friday  2028-01-07T09:00:00Z",
      "",
    ]);
  });

  it("gives one trigger's windows as JSON, and names the triggers when it does not know one", async () => {
    const file = await flowFile([
      { id: "tick", type: "core.trigger.Schedule", cron: "@daily" },
      { id: "hour", type: "core.trigger.TumblingWindow", ...HOURLY, delay: "PT10M" },
    ]);
    const listed = await runCli([
      "next",
      file,
      "--trigger",
      "hour",
      "--after",
      "2030-01-01 03:05",
      "--count",
      "1",
      "--json",
    ]);
    expect(listed.json()).toEqual([
      { date: "2030-01-01T03:10:00Z", windowStart: "2030-01-01T02:00:00Z", windowEnd: "2030-01-01T03:00:00Z" },
    ]);
    expect(await runCli(["next", file, "--trigger", "huor"])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('"hour"'),
    });
  });
});

it("has tripline validate refuse a cycle across the flows of a folder", async () => {
  const folder = scratchFolder();
  for (const [id, flowId] of [
    ["a", "b"],
    ["b", "a"],
  ]) {
    const dependsOn = [{ flowId, triggerId: "hour" }];
    await flowFile([{ id: "hour", type: "core.trigger.TumblingWindow", ...HOURLY, dependsOn }], id, folder);
  }
  const { code, stdout, stderr } = await runCli(["validate", folder]);
  expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/a\.yaml:4.*window\.cycle/s)]);
});

describe("against a service", () => {
  it("tripline windows names what a window waits for, and reruns one", async () => {
    await using service = await timeService(sqlite, "2030-01-01T02:00:00Z");
    service.failing.add("flow 2030-01-01T00:00:00Z");
    await service.load(windowed({ ...HOURLY, dependsOn: [{ self: true, offset: "-PT1H" }] }));
    await using api = await serveHttp(service);

    const { stdout } = await runCli(["windows", "test/flow/time", "--state", "waiting"], { api });
    expect(stdout).toMatch(/01:00:00Z .* WAITING .* Waits for test\/flow\/time 2030-01-01T00:00:00Z \(FAILED\)/);
    service.failing.clear();
    await runCli(["windows", "rerun", "test/flow/time", "2030-01-01 00:00"], { api });
    await expect.poll(() => service.times()).toEqual(["00:00", "00:00", "01:00"]);
  });

  it("tripline backfill previews, follows to the end, and exits 1 when a window fails", async () => {
    await using service = await timeService(sqlite, "2030-01-02T00:00:00Z");
    await service.load(windowed({ ...HOURLY, doneUntil: "2030-01-02" }));
    await using api = await serveHttp(service);
    const backfill = (...flags: string[]) =>
      runCli(["backfill", "test/flow/time", "--start", "2030-01-01", ...flags], { api });

    expect((await backfill()).stdout).toContain("Nothing to run (24 already succeeded)");
    expect((await backfill("--rerun", "--dry-run")).stdout).toContain("24 windows would run");
    expect(service.runs).toEqual([]);

    service.failing.add("flow 2030-01-01T05:00:00Z");
    expect(await backfill("--rerun", "--concurrency", "4")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("#] 24/24, 1 failed"),
      stdout: expect.stringContaining("Finished: 24 done, 1 of them failed."),
    });
    service.failing.clear();
    expect((await backfill()).code).toBe(0);
  });
});

it("has the progress bar work the time left out from the pace so far", () => {
  using write = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  const bar = new ProgressBar();
  bar.update(0, 1000, "", 0);
  bar.update(100, 1000, "", 20_000);
  expect(write).toHaveBeenLastCalledWith(expect.stringMatching(/^\[###-+\] 100\/1000, 0:03:01 left/));
});
