import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { probe } from "../support/probe.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startService, type TestService } from "../support/service.ts";
import { postgres } from "../support/stores.ts";

const triggersOn = (...nodes: TestService[]) =>
  nodes.map(({ service }) => [...service.jobs.runningJobs()].filter(({ claimed }) => claimed.kind === "source").length);

describe.skipIf(await lacks("postgres"))("the nodes of a cluster", () => {
  it("share out the triggers as they come, and take back those of one that leaves", async () => {
    const settings = await postgres.create();
    const from = scratchFolder();
    await using first = await startService({ settings });
    await first.deploy({ triggers: [..."abcdef"].map((id) => ({ id, type: "fs.local.Trigger", from })) });
    await expect.poll(() => triggersOn(first)).toEqual([6]);
    const sameFlows = { settings: { ...settings, flows: first.settings.flows } };

    await using second = await startService(sameFlows);
    await using third = await startService(sameFlows);
    await expect.poll(() => triggersOn(first, second, third)).toEqual([2, 2, 2]);

    await first.stop();
    await expect.poll(() => triggersOn(first, second, third)).toEqual([0, 3, 3]);
  });

  it("may not share a data folder", async () => {
    await using first = await startService({ store: postgres });

    await expect(startService({ settings: first.settings })).rejects.toMatchObject({ code: "store.in-use" });
  });

  it("take over at once a script that was still waiting for its turn on one that drains", async () => {
    const settings = await postgres.create();
    const release = join(scratchFolder(), "release");
    const script = (id: string, command: string) => ({
      id,
      tasks: [{ id: "script", type: "scripts.shell.Commands", commands: [command] }],
    });
    await using first = await startService({ settings: { ...settings, maxScripts: 1, drainTimeout: 120_000 } });
    await first.deploy(script("slow", `until [ -e ${release} ]; do sleep 0.1; done`), script("next", "true"));
    const started = async (flow: string) => {
      const id = await first.begin(undefined, flow);
      await expect.poll(async () => (await first.execution(id)).task("script")).toBeDefined();
      return id;
    };
    const [slow, next] = [await started("test/slow"), await started("test/next")];
    await using second = await startService({ settings: { ...settings, flows: first.settings.flows } });

    const draining = first.stop();

    expect((await second.finished(next)).task("script")).toMatchObject({ attempts: [{ state: "SUCCESS" }] });
    await writeFile(release, "");
    await draining;
    expect((await second.execution(slow)).state).toBe("SUCCESS");
  });

  it("share out a burst of executions that reaches only one of them, and leave none waiting", async () => {
    const settings = await postgres.create();
    const [here, there] = [probe(), probe()];
    await using first = await startService({ settings, plugins: [here.plugin] });
    const triggers = [..."ab"].map((id) => ({ id, type: "fs.local.Trigger", from: scratchFolder() }));
    await first.deploy({ triggers, tasks: [{ id: "work", type: "test.Probe", hold: true }] });
    await expect.poll(() => triggersOn(first)).toEqual([2]);
    await using second = await startService({
      settings: { ...settings, flows: first.settings.flows },
      plugins: [there.plugin],
    });
    // Handing a trigger over shows that the first has learned of the second.
    await expect.poll(() => triggersOn(first, second)).toEqual([1, 1]);

    await Promise.all(Array.from({ length: 200 }, () => first.begin()));

    await expect.poll(() => here.calls.length + there.calls.length).toBe(200);
    expect(Math.min(here.calls.length, there.calls.length)).toBeGreaterThan(50);
  });
});
