import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { serveHttp } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startService } from "../support/service.ts";

/** Stops the trigger's first execution after its task's plugin has gone, and the flow was revised to do without. */
async function stoppedWithoutPlugin(state: "KILLED" | "FAILED", trigger: object) {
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
  const id = calls[0].executionId;
  await service.service.store.commit({ kind: "stop", flow: "test/flow", id, state, reason: "A test stopped it." });
  expect((await service.finished(id)).state).toBe(state);
  return service;
}

describe("an execution whose revision no longer loads", () => {
  it("settles its window when it is killed", async () => {
    const window = { type: "core.trigger.TumblingWindow", size: "PT1H", startTime: "2030-01-01T00:00:00Z" };
    await using service = await stoppedWithoutPlugin("KILLED", window);
    await using api = await serveHttp(service);

    const { results } = await api.ok("GET /triggers/test/flow/source/windows?order=OLDEST_FIRST");
    expect(results[0].state).toBe("CANCELLED");
  });

  it("moves its file to quarantine when it is stopped as FAILED", async () => {
    const [from, quarantine] = ["in", "failed"].map((name) => join(scratchFolder(), name));
    mkdirSync(from);
    writeFileSync(join(from, "orders.csv"), "1");

    await using _ = await stoppedWithoutPlugin("FAILED", {
      type: "fs.local.Trigger",
      from,
      onFailure: { moveTo: { key: quarantine } },
    });

    await expect.poll(() => existsSync(join(quarantine, "orders.csv"))).toBe(true);
    await expect.poll(() => existsSync(join(from, "orders.csv"))).toBe(false);
  });
});
