import { describe, expect, it, vi } from "vitest";
import { stores } from "../support/service.ts";
import { scheduled, timeService, windowed } from "./support.ts";

const MORNING = { start: "2030-01-01 06:00", end: "2030-01-01 09:00" };
const TRIGGER = { namespace: "test", flowId: "flow", triggerId: "time" };
const hourly = (keys = {}, flow = {}) => windowed({ size: "PT1H", startTime: "2030-01-01", ...keys }, flow);

describe.each(stores)("a backfill on $name", (store) => {
  it("includes both ends, fills only the gaps, and reruns only when asked", async () => {
    await using service = await timeService(store, "2030-01-01T06:30:00Z");
    await service.load(scheduled({ cron: "0 * * * *", recoverMissedSchedules: "NONE" }));
    await service.pass("PT30M");
    await service.downFor("PT150M");

    const dryRun = await service.ask("POST ./backfill", { ...MORNING, dryRun: true });
    expect(dryRun.body).toMatchObject({ count: 3, succeeded: 1, slots: [{ date: "2030-01-01T06:00:00Z" }, {}, {}] });
    expect(service.times()).toEqual(["07:00"]);

    await service.ask("POST ./backfill", MORNING);
    expect(service.times()).toEqual(["07:00", "06:00", "08:00", "09:00"]);
    expect((await service.ask("GET ./backfill")).body.results).toMatchObject([
      { status: "FINISHED", total: 3, done: 3, failed: 0 },
    ]);

    const { body } = await service.ask("POST ./backfill", MORNING);
    expect(body).toMatchObject({ count: 0, message: expect.stringMatching(/^Nothing to run \(4 already succeeded\)/) });
    await service.ask("POST ./backfill", { ...MORNING, rerun: true });
    expect(service.times().slice(4)).toEqual(["06:00", "07:00", "08:00", "09:00"]);
  });

  it("reads a bare date as that whole day in the trigger's zone, and applies the conditions", async () => {
    await using service = await timeService(store, "2027-12-01T00:00:00Z");
    const conditions = [{ type: "core.condition.TimeBetween", before: "03:00" }];
    await service.load(scheduled({ cron: "0 * * * *", timezone: "Europe/Berlin", conditions }));
    const { body } = await service.ask("POST ./backfill", { start: "2027-10-31", end: "2027-10-31" });
    expect(body).toMatchObject({ count: 4, filtered: 21 });
    expect(service.times()).toEqual(["00:00", "01:00", "02:00", "02:00"]);
  });

  it.each([
    [{ start: "01/03/2027" }, /1 March or 3 January/],
    [{ start: "2029-02-01", end: "2029-01-01" }, /later than the end/],
    [{ start: "2031-01-01", end: "2031-02-01" }, /no time .* that is due/],
    [{ start: "2020-01-01" }, /more than 1,000,000/],
    [{ start: "2029-12-31", inputs: { limit: "many" } }, /limit/],
  ])("refuses %j and says why", async (request, why) => {
    await using service = await timeService(store, "2030-01-01T00:00:30Z");
    await service.load(scheduled({ cron: "* * * * *" }, { inputs: [{ id: "limit", type: "INT", defaults: 1 }] }));
    const { status, text } = await service.ask("POST ./backfill", request);
    expect([status, text]).toEqual([422, expect.stringMatching(why)]);
    expect(service.runs).toEqual([]);
  });

  it("keeps to its own limit, lets live times through, pauses, survives a restart and can be cancelled", async () => {
    await using service = await timeService(store, "2030-01-02T00:30:00Z");
    service.controls.holds = (name) => name.includes("2030-01-01");
    await service.load(scheduled({ cron: "0 * * * *" }));
    await service.ask("POST ./backfill", { start: "2030-01-01", end: "2030-01-01", concurrency: 3 });
    await service.pass("PT30M");
    expect([service.held.size, service.slots().at(-1)]).toEqual([3, "2030-01-02T01:00:00Z"]);

    await service.ask("POST ./backfill/pause", {});
    await service.release();
    await service.downFor("PT1M");
    expect((await service.ask("GET ./backfill")).body.results).toMatchObject([
      { status: "PAUSED", total: 24, done: 3, running: 0 },
    ]);

    await service.ask("POST ./backfill/resume", {});
    expect(service.times().slice(4).toSorted()).toEqual(["03:00", "04:00", "05:00"]);
    await service.ask("POST ./backfill/cancel", {});
    await service.release();
    expect((await service.ask("GET ./backfill")).body.results).toMatchObject([{ status: "CANCELLED", done: 6 }]);
    expect(service.times()).toHaveLength(7);
    expect((await service.ask("POST ./backfill/cancel", {})).status).toBe(404);
  });

  it("goes on after a restart with one execution for each time", async () => {
    await using service = await timeService(store, "2030-01-02T00:30:00Z");
    service.controls.holds = (name) => name.includes("T10:00");
    await service.load(scheduled({ cron: "0 * * * *" }));
    await service.ask("POST ./backfill", { start: "2030-01-01", end: "2030-01-01" });
    service.controls.holds = () => false;
    await service.downFor("PT1M");
    expect(await service.states()).toEqual(Array(24).fill("SUCCESS"));
  });

  it("yields to live times at the flow's gate", async () => {
    await using service = await timeService(store, "2030-01-01T09:30:00Z");
    service.controls.holds = (name) => name.includes("T06:00");
    await service.load(scheduled({ cron: "0 * * * *" }, { concurrency: { limit: 1 } }));
    await service.ask("POST ./backfill", { ...MORNING, concurrency: 4 });
    await service.pass("PT30M");
    await service.release();
    expect(service.times()).toEqual(["06:00", "10:00", "07:00", "08:00", "09:00"]);
  });

  it("shares a backlog with the trigger itself without running a window twice", async () => {
    await using service = await timeService(store, "2030-01-03T00:00:00Z");
    service.controls.holds = (name) => name.includes("01T00:00");
    await service.load(hourly());
    const { body } = await service.ask("POST ./backfill", { start: "2030-01-01", end: "2030-01-01", concurrency: 5 });
    expect(body).toMatchObject({ count: 23, underWay: 1 });
    await service.release();
    expect([service.slots().length, new Set(service.slots()).size]).toEqual([48, 48]);
  });

  it("runs a window once more if it was running when the rerun was asked for", async () => {
    await using service = await timeService(store, "2030-01-01T01:00:00Z");
    service.controls.holds = () => true;
    await service.load(hourly());
    await service.ask("POST ./backfill", { start: "2030-01-01", rerun: true });
    service.controls.holds = () => false;
    await service.release();
    expect(service.times()).toEqual(["00:00", "00:00"]);
  });

  it("counts failures, and takes them as gaps the next time", async () => {
    await using service = await timeService(store, "2030-01-01T09:30:00Z");
    service.failing.add("flow 2030-01-01T08:00:00Z");
    await service.load(scheduled({ cron: "0 * * * *" }));
    await service.ask("POST ./backfill", MORNING);
    expect((await service.ask("GET ./backfill")).body.results).toMatchObject([{ done: 4, failed: 1 }]);
    await service.ask("POST ./backfill", MORNING);
    expect(service.times().slice(4)).toEqual(["08:00"]);
  });

  it("reruns what depends on the range, however indirectly, in order and nothing else", async () => {
    await using service = await timeService(store, "2030-01-01T12:00:00Z");
    const waitingFor = (flowId: string, more: object[] = []) => [{ flowId, triggerId: "time" }, ...more];
    await service.load(
      hourly({ maxConcurrency: 12 }),
      hourly({ size: "PT2H", dependsOn: waitingFor("flow") }, { id: "pairs" }),
      hourly({ size: "PT4H", dependsOn: waitingFor("pairs", [{ self: true, offset: "-PT4H" }]) }, { id: "totals" }),
    );
    service.runs.length = 0;

    const request = { start: "2030-01-01 05:00", end: "2030-01-01 06:00", rerun: true, downstream: true };
    expect((await service.ask("POST ./backfill", { ...request, dryRun: true })).body).toMatchObject({
      count: 2,
      downstream: [
        { flowId: "pairs", count: 2 },
        { flowId: "totals", count: 2 },
      ],
    });
    await service.ask("POST ./backfill", request);
    const ran = service.runs.map(({ flow, slot }) => `${flow} ${slot.slice(11, 13)}`);
    expect(ran.toSorted()).toEqual(["flow 05", "flow 06", "pairs 04", "pairs 06", "totals 04", "totals 08"]);
    expect(ran.indexOf("pairs 04")).toBeGreaterThan(ran.indexOf("flow 05"));
    expect(ran.slice(-3)).toEqual(["pairs 06", "totals 04", "totals 08"]);
  });

  it("follows a self-dependency downstream to just the windows that lean on the range", async () => {
    await using service = await timeService(store, "2030-01-01T10:00:00Z");
    await service.load(hourly({ dependsOn: [{ self: true, offset: "-PT3H" }] }));
    await service.ask("POST ./backfill", {
      start: "2030-01-01 01:00",
      end: "2030-01-01 01:00",
      rerun: true,
      downstream: true,
    });
    expect(service.times().slice(10)).toEqual(["01:00", "04:00", "07:00"]);
  });

  it.each([{}, { batch: { size: 1, maxWait: "PT1H" } }])(
    "keeps its inputs and labels for a slot that a pause holds, and for its replay, with %j",
    async (keys) => {
      await using service = await timeService(store, "2030-01-01T06:30:00Z");
      const inputs = [{ id: "mode", type: "STRING" }];
      const tasks = [{ id: "noop", type: "core.debug.Return", format: "ok" }];
      await service.load(scheduled({ cron: "0 * * * *", inputs: { mode: "live" }, ...keys }, { inputs, tasks }));
      const trigger = { flow: "test/flow", triggerId: "time" };
      const { store: live } = service.service;
      const commit = live.commit.bind(live);
      const pauseInTheSameInstant = vi.spyOn(live, "commit").mockImplementation((change, options) => {
        if (change.kind === "admit" && change.events.length > 0) {
          void commit({ kind: "setPaused", ...trigger, because: "A test paused it." });
        }
        return commit(change, options);
      });

      const given = { inputs: { mode: "again" }, labels: { why: "fix" } };
      await service.ask("POST ./backfill", { start: "2030-01-01 05:00", end: "2030-01-01 05:00", ...given });
      expect(await service.events()).toMatchObject([{ outcome: "HELD" }]);
      pauseInTheSameInstant.mockRestore();
      await service.ask("POST ./resume", {});
      await expect.poll(() => service.states()).toEqual(["SUCCESS"]);
      const [first] = await service.executions();
      const { body: replay } = await service.ask(`POST /executions/${first.id}/replay`, {});

      expect(await service.finished(first.id)).toMatchObject(given);
      expect(await service.finished(replay.id)).toMatchObject(given);
    },
  );

  it("stores a SECRET input encrypted", async () => {
    await using service = await timeService(store, "2030-01-01T06:30:00Z");
    const inputs = [{ id: "pin", type: "SECRET", required: false }];
    const tasks = [{ id: "size", type: "core.debug.Return", format: "{{ inputs.pin | length }}" }];
    await service.load(scheduled({ cron: "0 * * * *" }, { inputs, tasks }));
    await service.ask("POST ./backfill", { start: "2030-01-01 06:00", inputs: { pin: "correct horse" } });

    const [{ id }] = await service.executions();
    expect((await service.finished(id)).task("size")?.outputs).toEqual({ value: "13" });
    expect(JSON.stringify([await service.query("SELECT * FROM jobs"), await service.events()])).not.toContain("horse");
  });

  it("is started, paused and deleted by Kestra's routes, with its inputs and labels", async () => {
    await using service = await timeService(store, "2030-01-01T06:30:00Z");
    const inputs = [{ id: "mode", type: "STRING" }];
    await service.load(scheduled({ cron: "0 * * * *", inputs: { mode: "live" } }, { inputs }));
    await service.pass("PT3H");
    service.controls.holds = () => true;

    const backfill = {
      start: "2030-01-01T07:00:00Z",
      end: null,
      inputs: { mode: "again" },
      labels: [{ key: "why", value: "fix" }],
    };
    const { body } = await service.ask("PUT /triggers", { ...TRIGGER, backfill });
    expect(body).toMatchObject({
      ...TRIGGER,
      backfill: { start: "2030-01-01T07:00:00Z", end: "2030-01-01T09:00:00Z" },
    });
    const execution = await service.execution((await service.executions()).at(-1)?.id ?? "");
    expect(execution).toMatchObject({ inputs: { mode: "again" }, labels: { why: "fix" } });

    for (const [request, status] of [
      ["PUT /triggers/backfill/pause", "PAUSED"],
      ["PUT /triggers/backfill/unpause", "RUNNING"],
      ["POST /triggers/backfill/delete", "CANCELLED"],
    ] as const) {
      expect((await service.ask(request, { ...TRIGGER, backfill })).body.results).toMatchObject([{ status }]);
    }
    expect((await service.ask("PUT /triggers", { ...TRIGGER, disabled: true })).body.disabled).toBe(true);
    expect((await service.ask("PUT /triggers", { ...TRIGGER, backfill })).status).toBe(409);
  });
});
