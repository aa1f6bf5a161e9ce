import { expect, it, onTestFinished } from "vitest";
import { runCli } from "../support/cli.ts";
import { serveHttp } from "../support/http.ts";
import { folderBucket } from "./support/buckets.ts";
import { READ, task, watching } from "./support/watching.ts";

it("explains a file that failed, and replays it from quarantine on the corrected flow", async () => {
  const folder = await folderBucket();
  await folder.put("in/a.csv", "content");
  const keys = { prefix: "in/", action: "DELETE", onFailure: { moveTo: { key: "failed" } } };
  const watch = await watching({ ...folder.trigger, ...keys }, { tasks: [task("failed", { failures: 1 })] });
  const api = await serveHttp(watch.service);
  onTestFinished(() => api[Symbol.asyncDispose]());
  await watch.runs();
  const [event] = await watch.service.events();

  const { stdout } = await runCli(["why", "in/a.csv"], { api, cwd: folder.name });
  expect(stdout).toContain(`It started execution ${event.executionId} of test/flow, which ended FAILED.`);
  expect(stdout).toContain(event.id);

  await watch.revise({ action: "MOVE", moveTo: { key: "done" } }, { tasks: [READ] });
  const replayed = await runCli(["replay", event.id], { api });
  expect(await watch.service.finished(replayed.stdout.trim())).toMatchObject({
    state: "SUCCESS",
    originalId: event.executionId,
  });
  await watch.poll();

  expect(await watch.runs()).toEqual(["failed", "content"]);
  expect(await folder.contents()).toEqual({ "done/a.csv": "content" });
});
