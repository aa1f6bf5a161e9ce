import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { pauseTrigger, resumeTrigger } from "../../src/intake/trigger-jobs.ts";
import { stores } from "../support/service.ts";
import { onDates, scheduled, timeService } from "./support.ts";

const TRIGGER = { flow: "test/flow", triggerId: "time" };
const TEN_MINUTES = "*/10 * * * *";

describe.each(stores)("a schedule on $name", (store) => {
  it("starts with its next time, and gives the neighbouring times in its own zone", async () => {
    await using service = await timeService(store, "2030-01-01T08:30:00Z");
    const slot = "{{ trigger.previous }} {{ trigger.date | date('HH:mm') }} {{ trigger.next }}";
    const tasks = [{ id: "record", type: "test.Record", flow: "flow", slot }];
    await service.load(scheduled({ cron: "0 * * * *", timezone: "Asia/Kolkata" }, { tasks }));
    expect(service.slots()).toEqual([]);
    expect(await service.trigger("time")).toMatchObject({ next: Date.parse("2030-01-01T09:30:00Z"), warning: null });

    await service.pass("PT1H");
    expect(service.slots()).toEqual(["2030-01-01T14:00:00+05:30 15:00 2030-01-01T16:00:00+05:30"]);
  });

  it("runs a time that the clocks skip once, just after the gap", async () => {
    await using service = await timeService(store, "2027-03-27T12:00:00Z");
    const timezone = "Europe/Berlin";
    await service.load(
      scheduled({ cron: "30 2 * * *", timezone }),
      scheduled({ cron: "0 5 * * 0", timezone }, { id: "weekly" }),
      scheduled({ cron: "30 2 * * *", timezone, recoverMissedSchedules: "LAST" }, { id: "last" }),
    );
    await service.downFor("PT13H40M");
    expect(service.slots("last")).toEqual(["2027-03-28T03:30:00+02:00"]);

    await service.goTo("2027-03-29T00:30:00Z");
    expect(service.slots()).toEqual(["2027-03-28T03:30:00+02:00", "2027-03-29T02:30:00+02:00"]);
    expect(service.slots("weekly")).toEqual(["2027-03-28T05:00:00+02:00"]);
  });

  it("runs a fixed time once in a repeated hour and a frequent one throughout, across a restart", async () => {
    await using service = await timeService(store, "2027-11-07T03:59:00Z");
    const timezone = "America/New_York";
    await service.load(
      scheduled({ cron: "30 1 * * *", timezone }),
      scheduled({ cron: "*/15 * * * *", timezone, allowConcurrent: true }, { id: "often" }),
    );
    await service.goTo("2027-11-07T06:10:00Z");
    await service.downFor("PT1M");
    await service.goTo("2027-11-08T04:59:00Z");

    expect(service.slots()).toEqual(["2027-11-07T01:30:00-04:00"]);
    expect(service.slots("often")).toHaveLength(100);
    expect(new Set(service.slots("often")).size).toBe(100);
  });

  it("waits a whole month for a monthly time", async () => {
    await using service = await timeService(store, "2030-01-02T00:00:00Z");
    await service.load(scheduled({ cron: "0 0 1 * *" }));
    await service.goTo("2030-01-31T23:59:59Z");
    expect(service.slots()).toEqual([]);
    await service.pass("PT1S", 2);
    expect(service.slots()).toEqual(["2030-02-01T00:00:00Z"]);
  });

  it.each([
    ["ALL", 18, "08:40"],
    ["LAST", 1, "11:30"],
    ["NONE", 0, undefined],
  ])("with %s runs %i of the 18 times missed in an outage, and as many after a pause", async (rule, count, first) => {
    await using service = await timeService(store, "2030-01-01T08:35:00Z");
    await service.load(scheduled({ cron: TEN_MINUTES, recoverMissedSchedules: rule }));
    await service.downFor("PT3H");
    expect(service.times()).toHaveLength(count);
    expect(service.times()[0]).toBe(first);
    expect(service.times()).toEqual(service.times().toSorted());

    await service.service.store.commitAll(pauseTrigger(TRIGGER, "A test paused it."));
    await service.pass("PT90M", 2);
    expect(service.times()).toHaveLength(count);
    await service.service.store.commitAll(resumeTrigger(TRIGGER));
    await service.idle();
    expect(service.times()).toHaveLength(2 * count);

    await service.pass("PT5M");
    expect(service.times().slice(2 * count)).toEqual(["14:40"]);
  });

  it("says which times it left out, and why", async () => {
    await using service = await timeService(store, "2030-01-01T08:35:00Z");
    await service.load(scheduled({ cron: TEN_MINUTES, recoverMissedSchedules: "NONE" }));
    await service.downFor("PT1H");
    const reason = expect.stringMatching(/from 2030-01-01T08:40:00Z to 2030-01-01T09:30:00Z .* is NONE/);
    expect(await service.events()).toMatchObject([{ outcome: "FILTERED", reason }]);
  });

  it("never makes up the times at which it was disabled", async () => {
    await using service = await timeService(store, "2030-01-01T08:35:00Z");
    await service.load(scheduled({ cron: TEN_MINUTES }));
    await service.load(scheduled({ cron: TEN_MINUTES, disabled: true }));
    await service.pass("PT3H");
    await service.load(scheduled({ cron: TEN_MINUTES }));
    await service.pass("PT5M");
    expect(service.times()).toEqual(["11:40"]);
  });

  it("drops the times that are later than lateMaximumDelay, also behind a slow run", async () => {
    await using service = await timeService(store, "2030-01-01T08:35:00Z");
    await service.load(scheduled({ cron: TEN_MINUTES, lateMaximumDelay: "PT20M" }));
    await service.downFor("PT1H");
    expect(service.times()).toEqual(["09:20", "09:30"]);

    service.controls.holds = (name) => name.includes("09:40");
    service.clock.advance("PT5M");
    await expect.poll(() => service.held.size).toBe(1);
    service.clock.advance("PT45M");
    for (const release of service.held.values()) release();
    await service.idle();
    expect(service.times().slice(2)).toEqual(["09:40", "10:10", "10:20"]);
  });

  it("runs each minute once on the current definition through many saves, and none after removal", async () => {
    await using service = await timeService(store, "2030-01-01T08:30:10Z");
    const save = (description: string) => service.deploy(scheduled({ cron: "* * * * *" }, { description }));
    for (const [index, wait] of ["PT20S", "PT30S", "PT40S", "PT50S", "PT45S"].entries()) {
      await save(`Version ${index}`);
      await service.idle();
      service.clock.advance(wait);
    }
    await service.idle();
    await service.load({ description: "No trigger" });
    await service.pass("PT5M");

    expect(service.times()).toEqual(["08:31", "08:32", "08:33"]);
    expect((await service.executions()).at(-1)?.revision).toBe(5);
  });

  it("does not run a time that an edit puts in the past", async () => {
    await using service = await timeService(store, "2030-01-01T08:30:00Z");
    await service.load(scheduled({ cron: "0 9 * * *" }));
    await service.goTo("2030-01-01T15:00:00Z");
    await service.pass("PT2H");
    await service.load(scheduled({ cron: "0 12,16,18 * * *" }));
    await service.pass("PT1H");
    expect(service.times()).toEqual(["09:00", "18:00"]);
  });

  it("fires no time twice when the clock steps back, and says that it is ahead", async () => {
    await using service = await timeService(store, "2030-01-01T08:35:00Z");
    await service.load(scheduled({ cron: TEN_MINUTES }));
    await service.pass("PT20M");
    await service.pass("-PT1H");
    expect((await service.ask("GET /triggers")).body.results).toMatchObject([
      { timezone: "UTC", warning: expect.stringContaining("stepped back") },
    ]);
    await service.downFor(0);
    expect((await service.trigger("time")).warning).toContain("stepped back");

    await service.pass("PT35M", 2);
    expect(service.times()).toEqual(["08:40", "08:50", "09:00"]);
    expect((await service.trigger("time")).warning).toBeNull();
  });

  it("skips the times at which its conditions fail, in trigger.next and in its health too", async () => {
    await using service = await timeService(store, "2027-12-23T12:00:00Z");
    const daysOff = [{ type: "core.condition.Weekend" }, { type: "core.condition.PublicHoliday", country: "GB" }];
    await service.load(
      scheduled({ cron: "0 9 * * *", conditions: [{ type: "core.condition.Not", conditions: daysOff }] }),
    );
    await service.pass("P1D");

    expect((await service.events())[0]?.data).toMatchObject({ next: "2027-12-29T09:00:00Z" });
    expect((await service.trigger("time")).next).toBe(Date.parse("2027-12-29T09:00:00Z"));
    await service.pass("P5D");
    expect(service.slots()).toEqual(["2027-12-24T09:00:00Z", "2027-12-29T09:00:00Z"]);
  });

  it("warns when it has ended, or when its conditions never hold", async () => {
    await using service = await timeService(store, "2030-01-01T08:30:00Z");
    await service.load(
      scheduled({ cron: "@daily", endTime: "2029-12-31" }),
      scheduled({ cron: "0 9 * * 1", conditions: [{ type: "core.condition.Weekend" }] }, { id: "never" }),
    );
    expect(await service.trigger("time")).toMatchObject({
      next: null,
      warning: expect.stringContaining("not fire again"),
    });
    expect(await service.trigger("time", "test/never")).toMatchObject({
      next: null,
      warning: expect.stringMatching(/conditions hold at none .* 2040/),
    });
  });

  it("warns of a condition that cannot be evaluated before its first time comes", async () => {
    await using service = await timeService(store, "2030-01-01T08:30:00Z");
    await service.load(
      scheduled({
        cron: "@daily",
        conditions: [{ type: "core.condition.PublicHoliday", country: "{{ envs.country ?? 'UK' }}" }],
      }),
    );
    expect((await service.trigger("time")).warning).toMatch(/cannot be evaluated.*"UK".*GB/);
    await service.pass("P1D");
    expect(await service.events()).toMatchObject([{ outcome: "INVALID" }]);
  });

  it("shows keys that do not render in its health", async () => {
    await using service = await timeService(store, "2030-01-01T08:30:00Z");
    await service.load(scheduled({ cron: "{{ secret('CRON') }}" }));
    expect(await service.trigger("time")).toMatchObject({ lastError: expect.stringContaining("CRON") });
  });

  it("runs a recurrence and a list of dates", async () => {
    await using service = await timeService(store, "2030-01-01T08:30:00Z");
    const schedule = { monthlyOccurrences: [{ day: "friday", occurrence: -1 }], hours: 18 };
    await service.load(
      scheduled({
        recurrence: { frequency: "month", startTime: "2029-06-01", timeZone: "Tokyo Standard Time", schedule },
      }),
      onDates(
        { dates: ["2030-02-01 07:00", "2029-01-01", "3 January 2030"], timezone: "Europe/Paris" },
        { id: "dates" },
      ),
    );
    await service.pass("P60D");
    expect(service.slots()).toEqual(["2030-01-25T18:00:00+09:00", "2030-02-22T18:00:00+09:00"]);
    expect(service.slots("dates")).toEqual(["2030-01-03T00:00:00+01:00", "2030-02-01T07:00:00+01:00"]);
  });

  it("fires each time once, in order, whenever the service restarts", async () => {
    const zone = fc.constantFrom(
      ["Australia/Lord_Howe", "2027-10-02T12:00:00Z"],
      ["America/Santiago", "2027-09-05T01:00:00Z"],
      ["America/Havana", "2027-11-07T02:00:00Z"],
    );
    const moves = fc.array(fc.record({ minutes: fc.integer({ min: 1, max: 150 }), restart: fc.boolean() }), {
      minLength: 4,
      maxLength: 6,
    });
    const property = fc.property(zone, moves, async ([timezone, start], steps) => {
      await using service = await timeService(store, start);
      await service.load(scheduled({ cron: "0,30 * * * *", timezone }));
      for (const { minutes, restart } of steps) {
        service.clock.advance(minutes * 60_000);
        if (restart) await service.restart();
      }
      await service.idle();

      const halfHours = Math.floor((service.clock.now() - Date.parse(start)) / 1_800_000);
      const expected = Array.from({ length: halfHours }, (_, index) => Date.parse(start) + (index + 1) * 1_800_000);
      expect((await service.events()).map(({ data }) => Date.parse(data.date)).toSorted()).toEqual(expected);
      expect(await service.states()).toEqual(expected.map(() => "SUCCESS"));
    });
    await fc.assert(property, { numRuns: 5 });
  });
});
