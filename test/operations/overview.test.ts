import { describe, expect, it } from "vitest";
import { countsOf } from "../../src/store/counts.ts";
import { manualClock } from "../support/clock.ts";
import { startServed } from "../support/http.ts";
import { probe } from "../support/probe.ts";
import { stores } from "../support/service.ts";
import { failing, HOOK, probing, webhook } from "./support.ts";

describe.each(stores)("the overview on $name", (store) => {
  it("counts what ended when, with its mean duration, for all flows or one", async () => {
    const clock = manualClock();
    await using served = await startServed({ store, clock });
    await served.deploy(
      { tasks: [{ id: "nap", type: "core.flow.Sleep", duration: "PT1M" }] },
      { id: "flow-bad", tasks: [failing()] },
    );
    await served.run(undefined, "test/flow-bad");
    clock.advance("PT2H");
    const failed = await served.run(undefined, "test/flow-bad");
    const ids = await Promise.all([served.begin(), served.begin(), served.begin()]);
    await served.idle();
    clock.advance("PT1M");
    await Promise.all(ids.map((id) => served.finished(id)));
    const overview = (query: string) => served.api.ok(`GET /overview?${query}`);

    expect((await overview("")).buckets.slice(-3)).toEqual([
      { start: "2030-01-01T08:00:00.000Z", counts: { FAILED: 1 }, meanMs: 0 },
      { start: "2030-01-01T09:00:00.000Z", counts: {} },
      { start: "2030-01-01T10:00:00.000Z", counts: { FAILED: 1, SUCCESS: 3 }, meanMs: 45_000 },
    ]);
    expect(await overview("range=1h")).toMatchObject({
      totals: { counts: { FAILED: 1, SUCCESS: 3 } },
      recentFailures: [{ id: failed.id }],
    });
    expect((await overview("range=30d&namespace=test&flowId=flow")).totals).toEqual({
      counts: { SUCCESS: 3 },
      meanMs: 60_000,
    });
  });

  it("shows the backlog, but not what is put off till later, and what fires next", async () => {
    const clock = manualClock();
    const { plugin } = probe();
    await using served = await startServed({ store, clock, plugins: [plugin] });
    const triggers = ["0 12 * * *", "0 10 * * *"].map((cron, index) => ({
      id: `tick${index}`,
      type: "core.trigger.Schedule",
      cron,
    }));
    await served.deploy({ concurrency: { limit: 1 }, triggers, tasks: [probing("held", { hold: true })] });
    await served.api.ok("POST /executions/test/flow?scheduleDate=2031-01-01");
    clock.advance("PT1M");
    await Promise.all([served.begin(), served.begin(), served.begin()]);
    clock.advance("PT5S");

    await expect
      .poll(() => served.api.ok("GET /overview"))
      .toMatchObject({
        live: { CREATED: 1, RUNNING: 1, QUEUED: 2 },
        oldestWaiting: "2030-01-01T08:31:00.000Z",
        nextFirings: [{ triggerId: "tick1", next: "2030-01-01T10:00:00.000Z" }, { triggerId: "tick0" }],
      });
    expect(await served.api.ok("GET //metrics")).toContain("tripline_queue_age_seconds 5\n");
  });

  it("forgets counts and changes along with the history", async () => {
    const clock = manualClock();
    await using served = await startServed({ store, clock, settings: { retention: 60_000 } });
    await served.deploy({ triggers: [webhook()] });
    await served.run();
    await served.api.ok("POST /triggers/test/flow/hook/pause");
    const rows = async () =>
      [...(await served.query("SELECT 1 FROM tallies")), ...(await served.query("SELECT 1 FROM audit"))].length;
    expect(await rows()).toBe(5);

    await expect.poll(() => Promise.resolve(clock.advance("PT9M")).then(rows), { interval: 20 }).toBe(0);
  });
});

describe("metrics", () => {
  it("count events and executions from the start, and name flows only for a caller with a token", async () => {
    await using served = await startServed({ clock: manualClock() });
    await served.deploy({ triggers: [webhook({ when: "{{ trigger.body.go }}", wait: true })] });
    for (const go of [true, true, false]) await served.api.ok(`POST ${HOOK}`, { json: { go } });

    const named = (await served.api.ok("GET //metrics")).split("\n");
    const open = await served.api.ok("GET //metrics", { token: null });

    expect(named).toEqual(
      expect.arrayContaining([
        'tripline_events_total{namespace="test",flow="flow",outcome="FILTERED"} 1',
        'tripline_executions_total{namespace="test",flow="flow",state="SUCCESS"} 2',
        'tripline_execution_duration_seconds_bucket{namespace="test",flow="flow",le="0.01"} 2',
        'tripline_execution_duration_seconds_count{namespace="test",flow="flow"} 2',
      ]),
    );
    expect(open).toContain('tripline_events_total{outcome="STARTED"} 2');
    expect(open).not.toContain('flow="');
    expect((await served.api.ask("GET //metrics", { token: "wrong" })).status).toBe(401);
  });

  it("name at most 500 flows, and sum up the rest", async () => {
    await using served = await startServed();
    for (let flow = 0; flow < 520; flow++) countsOf(served.service.store.counts, `test/flow${flow}`).events.STARTED = 1;

    const lines = (await served.api.ok("GET //metrics"))
      .split("\n")
      .filter((line: string) => line.includes('outcome="STARTED"'));

    expect([lines.length, lines.at(-1)]).toEqual([501, 'tripline_events_total{outcome="STARTED"} 20']);
  });

  it("are still given when the store is not", async () => {
    await using served = await startServed();
    await served.query("SELECT 1");
    await served.stop();

    expect(await served.api.ok("GET //metrics")).toContain("tripline_store_up 0");
  });
});
