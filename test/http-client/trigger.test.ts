import { describe, expect, it } from "vitest";
import { manualClock } from "../support/clock.ts";
import { startHttpServer } from "../support/http-server.ts";
import { probe } from "../support/probe.ts";
import { freePort } from "../support/servers/free-port.ts";
import { startService } from "../support/service.ts";

const poller = (keys: object) => [{ id: "poll", type: "core.http.Trigger", ...keys }];

describe("polling a URL", () => {
  it("starts the flow with the first reply that meets the condition", async () => {
    const replies = ["pending", "pending", "ready"];
    const { url } = await startHttpServer((response) => response.end(replies.shift() ?? "gone"));
    const { plugin, values } = probe();
    await using service = await startService({ plugins: [plugin] });
    await service.deploy({
      triggers: poller({ uri: url, interval: "PT0.05S", responseCondition: "{{ response.body == 'ready' }}" }),
      tasks: [{ id: "see", type: "test.Probe", value: "{{ trigger.code }} {{ trigger.body }}" }],
    });
    await expect.poll(values).toEqual(["200 ready"]);
  });

  it("does not poll while its execution runs, so stopAfter fires once", async () => {
    const { url, requests } = await startHttpServer();
    const { plugin, calls } = probe();
    const clock = manualClock();
    await using service = await startService({ clock, plugins: [plugin] });
    await service.deploy({
      triggers: poller({ uri: url, stopAfter: ["SUCCESS"] }),
      tasks: [{ id: "hold", type: "test.Probe", hold: true }],
    });
    await expect.poll(() => calls.length).toBe(1);

    const lastSuccess = async () => (await service.trigger("poll")).lastSuccess;
    await expect.poll(lastSuccess).toBe(clock.now());
    clock.advance("PT5M");
    await expect.poll(lastSuccess).toBe(clock.now());
    calls[0].release();
    await expect.poll(() => service.states()).toEqual(["SUCCESS"]);
    expect(requests).toHaveLength(1);
  });

  it.each([
    ["an error status", async () => (await startHttpServer((response) => response.writeHead(503).end())).url, /503/],
    ["a server that is down", async () => `http://127.0.0.1:${await freePort()}`, /refused/],
  ])("shows %s in its health, and starts nothing", async (_, start, reason) => {
    await using service = await startService();
    await service.deploy({ triggers: poller({ uri: await start() }) });
    await expect.poll(async () => JSON.stringify(await service.trigger("poll"))).toMatch(reason);
    expect(await service.executions()).toEqual([]);
  });
});
