import { CronExpressionParser } from "cron-parser";
import * as fc from "fast-check";
import { DateTime } from "luxon";
import { describe, expect, it } from "vitest";
import { cronTimeline, parseCron } from "../../src/calendar/cron.ts";
import { DAY, firstSlots, slotsIn } from "../../src/calendar/timeline.ts";
import { cronInWords } from "../../src/calendar/words.ts";
import { UTC, zoneNamed } from "../../src/calendar/zone.ts";
import { ALL_TIME } from "../../src/model/time-range.ts";
import { nearClockChange } from "./clock-changes.ts";

function next(cron: string, zoneName: string, after: string, count = 1) {
  const zone = zoneNamed(zoneName);
  const range = { from: Date.parse(after) + 1, to: ALL_TIME.to };
  return firstSlots(cronTimeline(parseCron(cron), zone), [range], count).map((slot) => zone.format(slot));
}

const minutes = fc.constantFrom("0", "30", "15,45", "*/20", "10,40");
const hours = fc.constantFrom("*", "0", "1", "2", "23", "0-3", "23,0", "*/2");

describe("a cron timeline", () => {
  it("gives the same skipped time wherever it is asked from", () => {
    for (const after of ["2027-03-13T12:00:00Z", "2027-03-14T07:10:00Z"]) {
      expect(next("30 2 * * *", "America/New_York", after)).toEqual(["2027-03-14T03:30:00-04:00"]);
    }
    expect(next("15 2 * * *", "Australia/Lord_Howe", "2027-10-02T00:00:00Z")).toEqual(["2027-10-03T02:45:00+11:00"]);
  });

  it("keeps a leap day, across a century without one", () => {
    expect(next("0 6 29 2 *", "UTC", "2095-01-01", 2)).toEqual(["2096-02-29T06:00:00Z", "2104-02-29T06:00:00Z"]);
  });

  it("reads nicknames, names, stray space and Windows zones in any letter case", () => {
    expect(next("@Weekly", "utc", "2027-01-01")).toEqual(["2027-01-03T00:00:00Z"]);
    expect(next(" 0  9 * feb mon\n", "india standard time", "2027-01-01")).toEqual(["2027-02-01T09:00:00+05:30"]);
  });

  it("agrees with cron-parser where no clock changes", async () => {
    const days = fc.constantFrom("* * *", "1,15 * *", "* * 1-5", "13 * 5", "L * *", "31 * *", "* 2 7", "* * 5#2");
    const time = fc.integer({ min: 1_700_000_000, max: 2_000_000_000 }).map((seconds) => seconds * 1000);
    const property = fc.property(fc.constantFrom("0", "*/7"), minutes, hours, days, time, (...drawn) => {
      const expression = drawn.slice(0, 4).join(" ");
      const timeline = cronTimeline(parseCron(expression, true), UTC);
      const theirs = () => CronExpressionParser.parse(expression, { tz: "UTC", currentDate: drawn[4] });
      expect(timeline.after(drawn[4])).toBe(theirs().next().getTime());
      expect(timeline.before(drawn[4])).toBe(theirs().prev().getTime());
    });
    await fc.assert(property);
  });

  it("finds the same slots forwards, backwards and from any point between them", async () => {
    const property = fc.property(nearClockChange, minutes, hours, ({ zone, time }, minute, hour) => {
      const timeline = cronTimeline(parseCron(`${minute} ${hour} * * *`), zone);
      const range = { from: time, to: time + 5 * DAY };
      const slots = [...slotsIn(timeline, range)];
      expect([...slotsIn(timeline, range, -1)].reverse()).toEqual(slots);
      const midpoints = slots.slice(1).map((slot, index) => (slot + (slots[index] as number)) / 2);
      expect(midpoints.map(timeline.after)).toEqual(slots.slice(1));
      expect(midpoints.map(timeline.before)).toEqual(slots.slice(0, -1));
    });
    await fc.assert(property, { numRuns: 300 });
  });

  it("fires a daily time once on every day, as Luxon places it", async () => {
    const property = fc.property(nearClockChange, fc.nat(3), fc.nat(59), ({ zone, time }, hour, minute) => {
      const slots = firstSlots(
        cronTimeline(parseCron(`${minute} ${hour} * * *`), zone),
        [{ from: time, to: ALL_TIME.to }],
        5,
      );
      const first = DateTime.fromMillis(slots[0] as number, { zone: zone.name }).setZone("UTC", {
        keepLocalTime: true,
      });
      const expected = [0, 1, 2, 3, 4, 5].map((days) => {
        const local = DateTime.fromObject({ ...first.plus({ days }).toObject(), hour, minute }, { zone: zone.name });
        return Math.min(...local.getPossibleOffsets().map((each) => each.toMillis()));
      });
      expect(slots).toEqual([...new Set(expected)].slice(0, 5));
    });
    await fc.assert(property);
  });
});

describe("a cron expression in words", () => {
  it.each([
    ["0 9 * 1 5", "At 09:00, only on Fridays, only in January"],
    ["0 9 * * 1-5", "At 09:00, Monday through Friday"],
    ["* * * * *", "Every minute"],
    ["*/15 * * * *", "Every 15 minutes"],
    ["@daily", "At 00:00, every day"],
  ])("reads %s as %s", (cron, words) => {
    expect(cronInWords(parseCron(cron))).toBe(words);
  });
});

it("takes a list that names a value twice, as cron does", () => {
  expect(parseCron("0,*/30 0-2,1 * JAN,1 0,7,SAT").expression).toBe("0 0,30 0,1,2 * 1 0,6");
  expect(parseCron("0 9-11,15 1,L * MON,FRI").expression).toBe("0 0 9-11,15 1,L * MON,FRI");
});
