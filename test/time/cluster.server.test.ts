import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startService } from "../support/service.ts";
import { postgres } from "../support/stores.ts";
import { scheduled, windowed } from "./support.ts";

describe.skipIf(await lacks("postgres"))("time triggers on two nodes", () => {
  it("run each slot once, and lose no wake-up between a window and those that wait for it", async () => {
    const clock = manualClock("2030-01-01T00:00:00Z");
    const settings = await postgres.create();
    await using first = await startService({ clock, settings });
    await using second = await startService({ clock, settings: { ...settings, flows: first.settings.flows } });

    const tasks = [{ id: "noop", type: "core.debug.Return", format: "ok" }];
    const series = { size: "PT10M", startTime: "2030-01-01", maxConcurrency: 8 };
    await first.deploy(
      scheduled({ cron: "*/10 * * * *" }, { id: "tick", tasks }),
      windowed(series, { id: "up", tasks }),
      windowed({ ...series, dependsOn: [{ flowId: "up", triggerId: "time" }] }, { id: "down", tasks }),
    );
    await second.service.flows.refresh();
    await expect.poll(async () => (await first.trigger("time", "test/tick")).next).not.toBeNull();

    for (let hours = 2; hours <= 12; hours += 2) {
      clock.advance("PT2H");
      await expect.poll(() => first.states()).toEqual(Array(3 * 6 * hours).fill("SUCCESS"));
    }
    const fired = (await first.events()).map(({ flow, data }) => flow + data.date);
    expect(new Set(fired).size).toBe(3 * 6 * 12);
  });
});
