import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { serveHttp } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startService } from "../support/service.ts";

/** Kills the trigger's first execution after its task's plugin has gone, and the flow was revised to do without. */
async function killedWithoutPlugin(trigger: object) {
  const clock = manualClock("2030-01-01T01:00:00Z");
  const { plugin, calls } = probe();
  const service = await startService({ clock, plugins: [plugin] });
  const triggers = [{ id: "source", ...trigger }];
  await service.deploy({ triggers, tasks: [{ id: "hold", type: "test.Probe", hold: true }] });
  const hasStarted = () => {
    clock.advance("PT1S");
    return calls.length;
  };
  await expect.poll(hasStarted).toBe(1);
  await service.deploy({ triggers });

  service.options.plugins = [];
  await service.restart();
  await service.kill(calls[0].executionId);
  expect((await service.finished(calls[0].executionId)).state).toBe("KILLED");
  return service;
}

describe("killing an execution whose revision no longer loads", () => {
  it("settles its window", async () => {
    const window = { type: "core.trigger.TumblingWindow", size: "PT1H", startTime: "2030-01-01T00:00:00Z" };
    await using service = await killedWithoutPlugin(window);
    await using api = await serveHttp(service);

    const { results } = await api.ok("GET /triggers/test/flow/source/windows?order=OLDEST_FIRST");
    expect(results[0].state).toBe("CANCELLED");
  });

  it("moves its file to quarantine", async () => {
    const [from, quarantine] = ["in", "failed"].map((name) => join(scratchFolder(), name));
    mkdirSync(from);
    writeFileSync(join(from, "orders.csv"), "1");

    await using _ = await killedWithoutPlugin({
      type: "fs.local.Trigger",
      from,
      onFailure: { moveTo: { key: quarantine } },
    });

    await expect.poll(() => existsSync(join(quarantine, "orders.csv"))).toBe(true);
    expect(existsSync(join(from, "orders.csv"))).toBe(false);
  });
});
