import { describe, expect, it } from "vitest";
import { pauseTrigger } from "../../src/intake/trigger-jobs.ts";
import { manualClock } from "../support/clock.ts";
import { probe } from "../support/probe.ts";
import { startService, stores } from "../support/service.ts";

const hook = (keys: object = {}) => ({ id: "hook", type: "core.trigger.Webhook", key: "key", ...keys });
const alerting = (keys: object = {}, others: object[] = []) => ({
  id: "oncall",
  triggers: [{ id: "alert", type: "core.trigger.Alert", ...keys }, ...others],
});

describe.each(stores)("alerts on $name", (store) => {
  async function setUp(...flows: Record<string, unknown>[]) {
    const clock = manualClock("2030-01-01T08:30:00Z");
    const { plugin, calls } = probe();
    const service = await startService({ store, clock, plugins: [plugin] });
    await service.deploy(...flows);
    await service.idle();
    const alerts = async () => (await service.events("test/oncall")).map(({ data }) => data);
    const kinds = async () => (await alerts()).map(({ kind }) => kind);
    const pass = async (time: string | number) => {
      clock.advance(time);
      await service.idle();
    };
    return { service, clock, calls, alerts, kinds, pass, [Symbol.asyncDispose]: () => service.stop() };
  }

  it("come once when a trigger fails and once when it recovers, but not to the flow that is in trouble", async () => {
    const broken = hook({ key: "{{ secret('MISSING') }}" });
    await using test = await setUp(alerting({}, [broken]), { triggers: [broken] });
    await test.pass("PT10S");
    await test.service.restart();
    await test.pass("PT10S");
    expect(await test.alerts()).toMatchObject([
      { kind: "TRIGGER_FAILING", flowId: "flow", triggerId: "hook", message: expect.stringMatching(/MISSING/) },
    ]);

    await test.service.deploy({ triggers: [hook()] });
    await expect.poll(test.kinds).toEqual(["TRIGGER_FAILING", "TRIGGER_RECOVERED"]);
  });

  it("come once for each silence that is too long, and not while the trigger is paused", async () => {
    await using test = await setUp(alerting(), { triggers: [hook({ expect: { every: "PT1H" } })] });
    await test.pass("PT59M");
    await test.service.push();
    await test.pass("PT59M");
    expect(await test.kinds()).toEqual([]);
    await test.pass("PT2M");
    await test.pass("PT5H");
    expect(await test.alerts()).toMatchObject([
      { kind: "EVENT_MISSING", message: expect.stringMatching(/No event has come for 1 hour/) },
    ]);
    expect((await test.service.trigger("hook")).missing).toContain("2030-01-01T09:29:00");

    await test.service.push();
    expect((await test.service.trigger("hook")).missing).toBeNull();
    await test.pass("PT2H");
    await test.service.push();
    await test.service.service.store.commitAll(pauseTrigger({ flow: "test/flow", triggerId: "hook" }, "Maintenance."));
    await test.pass("PT2H");
    expect(await test.kinds()).toEqual(["EVENT_MISSING", "EVENT_MISSING"]);
  });

  it("come for each deadline that passes with no event, in the deadline's zone", async () => {
    const expectation = { by: "0 10 * * *", timezone: "Europe/Paris" };
    await using test = await setUp(alerting(), { triggers: [hook({ expect: expectation })] });
    await test.service.push();
    await test.pass("PT30M");
    await test.pass("PT23H59M");
    expect(await test.kinds()).toEqual([]);
    await test.pass("PT1M");
    await expect
      .poll(test.alerts)
      .toMatchObject([{ message: expect.stringMatching(/No event came by 2030-01-02T10:00:00\+01:00/) }]);
  });

  it("come once for a stuck queue, and again when it is stuck anew", async () => {
    const slow = { concurrency: { limit: 1 }, tasks: [{ id: "wait", type: "core.flow.Sleep", duration: "PT1H" }] };
    await using test = await setUp(alerting({ on: "QUEUE_STUCK", stuckAfter: "PT10M" }), slow);
    await test.service.begin();
    const waiting = await test.service.begin();
    await test.pass("PT9M");
    expect(await test.kinds()).toEqual([]);
    await test.pass("PT2M");
    await test.pass("PT2M");
    expect(await test.alerts()).toMatchObject([{ kind: "QUEUE_STUCK", executionId: waiting }]);

    await test.service.kill(waiting);
    await test.service.idle();
    await test.pass("PT2M");
    await test.service.begin();
    await test.pass("PT11M");
    expect(await test.kinds()).toEqual(["QUEUE_STUCK", "QUEUE_STUCK"]);
  });

  it("come for manual runs in the chosen namespace only", async () => {
    const flows = [{ triggers: [hook()] }, { id: "far", namespace: "testing" }];
    await using test = await setUp(alerting({ on: ["MANUAL_RUN"], namespace: "test" }), ...flows);
    await test.service.push();
    await test.service.run(undefined, "testing/far");
    const { id } = await test.service.run();
    await expect.poll(test.alerts).toMatchObject([{ kind: "MANUAL_RUN", executionId: id }]);
  });
});
