import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { stringify } from "yaml";
import { stores } from "../support/service.ts";
import { timeService, windowed } from "./support.ts";

const hourly = (keys = {}, flow = {}) => windowed({ size: "PT1H", startTime: "2030-01-01", ...keys }, flow);
const at = (time: string, flow = "flow") => `${flow} 2030-01-01T${time}:00Z`;
const states = (windows: { state: string }[]) => windows.map(({ state }) => state);
const AFTER_HOURLY = [{ flowId: "flow", triggerId: "time" }];
const ON_THE_LAST = [{ self: true, offset: "-PT1H" }];
const RUNNING_AGAIN = [
  ["replay", ({ eventId }) => `POST /events/${eventId}/replay`],
  ["restart", ({ id }) => `POST /executions/${id}/restart`],
] as const;

describe.each(stores)("windows on $name", (store) => {
  it("runs each past window once, oldest first, and the next when it ends", async () => {
    await using service = await timeService(store, "2030-01-01T03:30:00Z");
    await service.load(hourly());
    expect(service.times()).toEqual(["00:00", "01:00", "02:00"]);
    await service.downFor("PT30M");
    expect(service.times()).toEqual(["00:00", "01:00", "02:00", "03:00"]);
    expect(await service.windows()).toMatchObject([
      ...(await service.executions()).map(({ id }) => ({ state: "SUCCESS", executionId: id })),
      { state: "UPCOMING", windowStart: "2030-01-01T04:00:00Z", windowEnd: "2030-01-01T05:00:00Z" },
    ]);
    expect(await service.query("SELECT * FROM successes")).toHaveLength(1);
  });

  it("delays only the window that has just ended, and shows when it is due", async () => {
    await using service = await timeService(store, "2030-01-01T12:05:00Z");
    await service.load(windowed({ size: "PT15M", delay: "PT10M", startTime: "2030-01-01 11:15" }));
    expect(service.times()).toEqual(["11:15", "11:30"]);
    expect((await service.windows()).at(-1)).toMatchObject({ state: "UPCOMING", due: "2030-01-01T12:10:00Z" });

    await service.goTo("2030-01-01T12:09:59Z");
    expect(service.times()).toHaveLength(2);
    await service.pass("PT1S");
    const { data } = (await service.events()).at(-1) ?? {};
    expect(data).toMatchObject({ windowStart: "2030-01-01T11:45:00Z", windowEnd: "2030-01-01T12:00:00Z" });
  });

  it("overlaps or leaves gaps by `every`, and stops at the last whole window before endTime", async () => {
    await using service = await timeService(store, "2030-01-01T09:00:00Z");
    await service.load(
      hourly({ size: "PT3H", every: "PT2H", endTime: "2030-01-01 08:00" }),
      hourly({ every: "PT4H" }, { id: "gaps" }),
    );
    expect(service.times()).toEqual(["00:00", "02:00", "04:00"]);
    expect(service.times("gaps")).toEqual(["00:00", "04:00", "08:00"]);

    await service.load(hourly({ size: "PT3H", every: "PT2H" }));
    expect(service.times()).toEqual(["00:00", "02:00", "04:00", "06:00"]);
  });

  it("counts windows up to doneUntil as succeeded, for dependents too", async () => {
    await using service = await timeService(store, "2030-01-01T04:00:00Z");
    await service.load(hourly({ size: "PT2H", dependsOn: AFTER_HOURLY }, { id: "after" }));
    await service.load(hourly({ doneUntil: "2030-01-01 03:00" }));
    expect(service.times()).toEqual(["03:00"]);
    expect(service.times("after")).toEqual(["00:00", "02:00"]);
  });

  it("puts a window that falls due ahead of the backlog with NEWEST_FIRST", async () => {
    await using service = await timeService(store, "2030-01-01T04:00:00Z");
    service.controls.holds = (name) => name === at("02:00");
    await service.load(hourly({ order: "NEWEST_FIRST" }));
    await service.pass("PT1H");
    await service.release();
    expect(service.times()).toEqual(["03:00", "02:00", "04:00", "01:00", "00:00"]);
  });

  it("retries a failed window after a long wait, across a restart, until its attempts are used", async () => {
    await using service = await timeService(store, "2030-01-01T01:00:00Z");
    service.failing.add(at("00:00"));
    await service.load(
      hourly({ endTime: "2030-01-01 01:00", retry: { type: "constant", interval: "P30D", maxAttempts: 3 } }),
    );
    expect(await service.windows()).toMatchObject([{ state: "RETRYING", retryAt: "2030-01-31T01:00:00.000Z" }]);
    await service.downFor("P29D");
    expect(service.times()).toHaveLength(1);
    await service.pass("P30D", 3);
    expect(service.times()).toHaveLength(3);
    expect(await service.windows()).toMatchObject([{ state: "FAILED", attempts: 3 }]);
  });

  it("lets a failed window be rerun while the next one waits for it", async () => {
    await using service = await timeService(store, "2030-01-01T05:00:00Z");
    service.failing.add(at("03:00"));
    await service.load(hourly({ startTime: "2030-01-01 02:00", dependsOn: ON_THE_LAST }));
    expect(states(await service.windows())).toEqual(["SUCCESS", "FAILED", "WAITING", "UPCOMING"]);

    service.failing.clear();
    await service.ask("POST ./windows/rerun", { start: "2030-01-01 03:20" });
    expect(service.times()).toEqual(["02:00", "03:00", "03:00", "04:00"]);
  });

  it.each(RUNNING_AGAIN)("is settled by a %s of its execution", async (_verb, request) => {
    await using service = await timeService(store, "2030-01-01T02:00:00Z");
    service.failing.add(at("00:00"));
    await service.load(hourly({ dependsOn: ON_THE_LAST }));
    service.failing.clear();
    expect((await service.ask(request((await service.executions())[0]))).status).toBe(200);
    expect(states(await service.windows())).toEqual(["SUCCESS", "SUCCESS", "UPCOMING"]);
  });

  it.each(RUNNING_AGAIN)(
    "holds a %s to maxConcurrency, shows it as running and can cancel it",
    async (_verb, request) => {
      await using service = await timeService(store, "2030-01-01T02:00:00Z");
      service.failing.add(at("00:00"));
      service.controls.holds = (name) => name === at("01:00");
      await service.load(hourly());
      service.controls.holds = () => true;
      await service.ask(request((await service.executions())[0]));
      expect([...service.held.keys()]).toEqual([at("01:00")]);
      await service.release();
      await service.pass("PT1H");
      expect([...service.held.keys()]).toEqual([at("00:00")]);
      expect(states(await service.windows())).toEqual(["RUNNING", "SUCCESS", "PENDING", "UPCOMING"]);

      expect((await service.ask("POST ./windows/cancel", { start: "2030-01-01 00:00" })).body).toEqual({ count: 1 });
      expect(states(await service.windows())).toEqual(["CANCELLED", "SUCCESS", "RUNNING", "UPCOMING"]);
      await service.release();
    },
  );

  it("cancels the execution that the flow's own retry has made for a window", async () => {
    await using service = await timeService(store, "2030-01-01T01:00:00Z");
    service.failing.add(at("00:00"));
    const retry = { type: "constant", interval: "PT1M", maxAttempts: 5, behavior: "CREATE_NEW_EXECUTION" };
    await service.load(hourly({}, { retry }));
    await service.ask("POST ./windows/cancel", { start: "2030-01-01 00:00" });
    await service.pass("PT2M");

    expect(await service.states()).toEqual(["RETRIED", "KILLED"]);
    expect(states(await service.windows())).toEqual(["CANCELLED", "UPCOMING"]);
  });

  it("names the very window that it waits for, and runs once when that succeeds nine days later", async () => {
    await using service = await timeService(store, "2030-01-02T00:00:00Z");
    const day = { size: "P1D", endTime: "2030-01-02", dependsOn: AFTER_HOURLY };
    service.failing.add(at("13:00"));
    await service.load(
      hourly({ endTime: "2030-01-02", maxConcurrency: 8 }),
      hourly(day, { id: "daily" }),
      hourly({ ...day, dependencyTimeout: "P7D" }, { id: "impatient" }),
    );
    await service.pass("P9D");
    const waitsFor = { flowId: "flow", triggerId: "time", windowStart: "2030-01-01T13:00:00Z", state: "FAILED" };
    expect(await service.windows("daily")).toMatchObject([{ state: "WAITING", waitsFor }]);
    expect(await service.windows("impatient")).toMatchObject([
      { state: "FAILED", waitsFor, reason: expect.stringContaining("dependencyTimeout") },
    ]);

    service.failing.clear();
    await service.ask("POST ./windows/rerun", { start: "2030-01-01 13:00" });
    expect([service.times("daily"), service.times("impatient")]).toEqual([["00:00"], []]);
    await service.ask("POST ./windows/rerun", { start: "2030-01-01" }, "impatient");
    expect(service.times("impatient")).toEqual(["00:00"]);
  });

  it.each([
    ["2027-03-28", "2027-03-27T23:00:00Z", 23],
    ["2027-10-31", "2027-10-30T22:00:00Z", 25],
  ])("has the day of %s wait for all of its hours", async (startTime, start, hours) => {
    await using service = await timeService(store, start);
    const berlin = { startTime, timezone: "Europe/Berlin" };
    await service.load(
      hourly({ ...berlin, delay: "PT5M", maxConcurrency: 8 }),
      hourly({ ...berlin, size: "P1D", dependsOn: AFTER_HOURLY }, { id: "daily" }),
    );
    await service.pass(`PT${hours}H`);
    expect(service.slots()).toHaveLength(hours - 1);
    expect((await service.windows("daily"))[0].state).toBe("WAITING");
    await service.pass("PT5M");
    expect(new Set(service.slots()).size).toBe(hours);
    expect(service.runs.at(-1)?.flow).toBe("daily");
  });

  it("warns of an upstream that is not loaded, and goes on when it is", async () => {
    await using service = await timeService(store, "2030-01-01T01:00:00Z");
    await service.load(hourly({ dependsOn: AFTER_HOURLY }, { id: "after" }));
    expect((await service.trigger("time", "test/after")).warning).toContain("test/flow/time");
    expect(service.runs).toEqual([]);
    await service.load(hourly());
    expect(service.runs.map(({ flow }) => flow)).toEqual(["flow", "after"]);
    expect((await service.trigger("time", "test/after")).warning).toBeNull();
  });

  it("frees waiting windows when their dependency is edited away", async () => {
    await using service = await timeService(store, "2030-01-01T02:00:00Z");
    service.failing.add(at("00:00"));
    await service.load(hourly({ dependsOn: ON_THE_LAST }));
    await service.load(hourly());
    expect(service.times()).toEqual(["00:00", "01:00"]);
  });

  it("does not hold dependents up with a window that its conditions leave out", async () => {
    await using service = await timeService(store, "2030-01-08T00:00:00Z");
    const conditions = [{ type: "core.condition.Weekend" }];
    await service.load(
      hourly({ size: "P1D", conditions }),
      hourly({ size: "P1W", dependsOn: AFTER_HOURLY }, { id: "week" }),
    );
    expect(service.runs.map(({ slot }) => slot.slice(8, 10))).toEqual(["05", "06", "01"]);
  });

  it("refuses a file or a save that closes a cycle, and keeps the last good revision", async () => {
    await using service = await timeService(store, "2030-01-01T01:00:00Z");
    await service.load(
      hourly(),
      hourly({ dependsOn: [...AFTER_HOURLY, { flowId: "api", triggerId: "time" }] }, { id: "after" }),
    );
    const closing = (id: string) =>
      stringify({ id, namespace: "test", ...hourly({ dependsOn: [{ flowId: "after", triggerId: "time" }] }) });

    await service.write("flow.yaml", closing("flow"));
    expect(service.service.flows.problems()).toMatchObject([
      { flow: "test/flow", problems: [{ code: "window.cycle" }] },
    ]);
    expect(service.service.flows.current("test/flow")?.revision).toBe(1);
    await expect(service.service.flows.save(closing("api"))).rejects.toThrow(
      /test\/api\/time waits for test\/after\/time waits for/,
    );
  });

  it("refuses an edit that would leave a gap, says how to go on, and never reruns finished windows", async () => {
    await using service = await timeService(store, "2030-01-09T08:00:00Z");
    await service.load(hourly({ maxConcurrency: 50 }));
    expect(service.slots()).toHaveLength(200);

    await service.load(hourly({ size: "P1D" }));
    await service.pass("P2D");
    expect(service.slots()).toHaveLength(200);
    expect(await service.trigger("time")).toMatchObject({
      failingSince: expect.any(Number),
      lastError: expect.stringContaining("Set startTime to 2030-01-09T08:00:00Z"),
    });

    await service.load(hourly({ size: "P1D", startTime: "2030-01-09T08:00:00Z" }));
    expect(service.slots().slice(200)).toEqual(["2030-01-09T08:00:00Z", "2030-01-10T08:00:00Z"]);
    expect((await service.trigger("time")).failingSince).toBeNull();
  });

  it("takes a new size that lines up, an earlier start, or a cut-over named by doneUntil", async () => {
    await using service = await timeService(store, "2030-01-01T04:00:00Z");
    await service.load(hourly({ startTime: "2030-01-01 02:00" }));
    await service.load(hourly());
    expect(service.times()).toEqual(["02:00", "03:00", "00:00", "01:00"]);

    await service.load(hourly({ size: "PT2H" }));
    await service.pass("PT2H");
    await service.load(hourly({ size: "PT4H", doneUntil: "2030-01-01 08:00" }));
    await service.pass("PT6H");
    expect(service.times().slice(4)).toEqual(["04:00", "08:00"]);
  });

  it("works through a year's backlog four at a time, keeps others on time, and can drop it", async () => {
    await using service = await timeService(store, "2031-01-01T00:00:00Z");
    service.controls.holds = (name) => name.startsWith("flow 2030");
    await service.load(
      hourly({ size: "PT5M", maxConcurrency: 4 }),
      hourly({ startTime: "2031-01-01" }, { id: "other" }),
    );
    expect(service.times().toSorted()).toEqual(["00:00", "00:05", "00:10", "00:15"]);
    expect((await service.ask("GET ./windows/summary")).body.counts).toEqual({
      RUNNING: 4,
      PENDING: 105_116,
      UPCOMING: 1,
    });
    expect((await service.trigger("time")).lag).toBe(105_116);

    await service.release();
    await service.pass("PT1H");
    expect([service.times().length, service.held.size, service.times("other")]).toEqual([8, 4, ["00:00"]]);
    expect(await service.query("SELECT * FROM slots")).toHaveLength(4);

    const { body } = await service.ask("POST ./windows/cancel", { start: "2030-01-01", end: "2030-12-31" });
    expect(body).toEqual({ count: 105_116 });
    await expect
      .poll(async () => (await service.ask("GET ./windows/summary")).body.runs)
      .toMatchObject([
        { state: "SUCCESS", count: 4 },
        { state: "CANCELLED", count: 105_116, end: "2031-01-01T00:00:00Z" },
        { state: "SUCCESS", count: 12 },
        { state: "UPCOMING", count: 1 },
      ]);
  });

  it("stays running while the flow's own retry hands it to a new execution", async () => {
    await using service = await timeService(store, "2030-01-01T01:00:00Z");
    service.failing.add(at("00:00"));
    await service.load(hourly({}, { retry: { type: "constant", interval: "PT1M", behavior: "CREATE_NEW_EXECUTION" } }));
    expect(states(await service.windows())).toEqual(["RUNNING", "UPCOMING"]);
    service.failing.clear();
    await service.pass("PT1M");
    expect(states(await service.windows())).toEqual(["SUCCESS", "UPCOMING"]);
  });

  it("remembers how windows ended after their executions are pruned", async () => {
    await using service = await timeService(store, "2030-01-01T02:00:00Z");
    service.failing.add(at("01:00"));
    await service.load(hourly({ endTime: "2030-01-01 02:00" }));
    await service.pass("P40D");
    await service.pass("PT1M", 70);
    expect(await service.executions()).toEqual([]);
    expect(states(await service.windows())).toEqual(["SUCCESS", "FAILED"]);
  });

  it("lists windows by state and by page", async () => {
    await using service = await timeService(store, "2030-01-01T06:00:00Z");
    for (const time of ["01:00", "02:00", "04:00"]) service.failing.add(at(time));
    await service.load(hourly());
    const { body } = await service.ask("GET ./windows?state=FAILED&size=2&page=2");
    expect(body).toMatchObject({ total: 3, results: [{ windowStart: "2030-01-01T01:00:00Z", state: "FAILED" }] });
    expect(states(await service.windows("flow", "start=2030-01-01T04:00:00+01:00&end=2030-01-01 04:00"))).toEqual([
      "SUCCESS",
      "FAILED",
    ]);
  });

  it("starts no window before all that it depends on, and each once, whenever the service restarts", async () => {
    const zone = fc.constantFrom(
      ["Australia/Lord_Howe", "2027-10-02"],
      ["America/Santiago", "2027-09-04"],
      ["Asia/Kathmandu", "2027-01-01"],
    );
    const reach = fc.record({ offset: fc.integer({ min: -9, max: 4 }), size: fc.integer({ min: 1, max: 9 }) });
    const order = fc.constantFrom("OLDEST_FIRST", "NEWEST_FIRST");
    const restarts = fc.array(fc.boolean(), { minLength: 3, maxLength: 3 });

    const property = fc.property(
      zone,
      reach,
      order,
      restarts,
      async ([timezone, startTime], { offset, size }, order, restarts) => {
        await using service = await timeService(store, `${startTime}T00:00:00Z`);
        const common = { timezone, startTime, order, maxConcurrency: 3 };
        const dependsOn = [{ flowId: "flow", triggerId: "time", offset: `PT${offset}H`, size: `PT${size}H` }];
        await service.load(
          hourly({ ...common, size: "PT4H", delay: "PT2H" }),
          hourly({ ...common, size: "PT3H", dependsOn }, { id: "after" }),
        );
        for (const restart of restarts) {
          service.clock.advance("PT13H");
          if (restart) await service.restart();
        }
        await service.settled();

        const HOUR = 3_600_000;
        const first = Math.min(...service.slots().map(Date.parse));
        for (const [position, run] of service.runs.entries()) {
          if (run.flow !== "after") continue;
          const earlier = service.runs
            .slice(0, position)
            .flatMap(({ flow, slot }) => (flow === "flow" ? [Date.parse(slot)] : []));
          const from = Date.parse(run.slot) + offset * HOUR;
          for (let start = first; start < from + size * HOUR; start += 4 * HOUR) {
            if (start + 4 * HOUR > from) expect(earlier).toContain(start);
          }
        }
        const fired = (await service.events()).map(({ flow, data }) => flow + data.windowStart);
        expect(new Set(fired).size).toBe(fired.length);
        expect(states(await service.windows("after")).join()).toMatch(/^(SUCCESS,){3,}(WAITING,)*UPCOMING$/);
      },
    );
    await fc.assert(property, { numRuns: 6 });
  });
});
