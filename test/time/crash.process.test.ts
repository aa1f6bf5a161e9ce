import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { expect, it } from "vitest";
import { stringify } from "yaml";
import { spawnServe } from "../support/cli.ts";
import { scratchFolder } from "../support/scratch.ts";
import { windowed } from "./support.ts";

const WINDOWS = 1440;
const BACKFILL = "/triggers/test/flow/time/backfill";

it("runs each window of a backfill once, however often the process is killed", async () => {
  const cwd = scratchFolder();
  const tasks = [{ id: "wait", type: "core.flow.Sleep", duration: "PT0.02S" }];
  const flow = windowed(
    { size: "PT1M", startTime: "2020-01-01", endTime: "2020-01-02", doneUntil: "2020-01-02" },
    { tasks },
  );
  await mkdir(join(cwd, "flows"));
  await writeFile(join(cwd, "flows", "flow.yaml"), stringify({ id: "flow", namespace: "test", ...flow }));
  const serve = () => spawnServe(["--flows", "flows"], { cwd });

  let service = await serve();
  const progress = async () => (await service.api.ok(`GET ${BACKFILL}`)).results[0];
  await expect
    .poll(() => service.api.ok("GET /triggers/test/flow/time/windows?state=SUCCESS"))
    .toMatchObject({ total: WINDOWS });
  await service.api.ok(`POST ${BACKFILL}`, { json: { start: "2020-01-01", rerun: true, concurrency: 16 } });
  for (const done of [100, 500]) {
    await expect.poll(async () => (await progress()).done, { interval: 10 }).toBeGreaterThan(done);
    await service.stop("SIGKILL");
    service = await serve();
  }

  await expect.poll(progress).toMatchObject({ status: "FINISHED", done: WINDOWS, failed: 0 });
  const { results } = await service.api.ok("GET /events?size=10000");
  expect([results.length, new Set(results.map(({ subject }) => subject)).size]).toEqual([WINDOWS, WINDOWS]);
});
