import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { DAY, firstSlots, slotsIn } from "../../src/calendar/timeline.ts";
import { ALL_TIME } from "../../src/model/time-range.ts";
import { schedule } from "../../src/triggers/time/schedule.ts";
import { nearClockChange } from "./clock-changes.ts";

const timetableOf = (recurrence: object) => schedule.timetable?.(schedule.config.parse({ recurrence }));

function first(recurrence: object, count: number) {
  const { slots, zone } = timetableOf(recurrence);
  return firstSlots(slots, [ALL_TIME], count).map((slot) => zone.format(slot).slice(0, 16));
}

describe("a recurrence", () => {
  it.each([
    [
      "counts from its start, not from midnight",
      { frequency: "Minute", interval: 50, startTime: "2031-05-04 22:45" },
      ["2031-05-04T22:45", "2031-05-04T23:35", "2031-05-05T00:25"],
    ],
    [
      "stops at a short month's end without drifting",
      { frequency: "Month", startTime: "2031-01-31 08:00" },
      ["2031-01-31T08:00", "2031-02-28T08:00", "2031-03-31T08:00"],
    ],
    [
      "keeps elapsed time for hours",
      { frequency: "Hour", interval: 24, startTime: "2027-03-27 08:00", timeZone: "Romance Standard Time" },
      ["2027-03-27T08:00", "2027-03-28T09:00"],
    ],
    [
      "keeps the time on the clock for days",
      { frequency: "Day", startTime: "2027-03-27 02:30", timeZone: "Europe/Paris" },
      ["2027-03-27T02:30", "2027-03-28T03:30", "2027-03-29T02:30"],
    ],
    [
      "counts weeks from the Monday of its start's week",
      { frequency: "Week", interval: 2, startTime: "2031-05-07 10:00", schedule: { weekDays: ["Sunday", "tuesday"] } },
      ["2031-05-11T10:00", "2031-05-20T10:00", "2031-05-25T10:00"],
    ],
    [
      "takes minutes alone as every hour",
      { frequency: "Day", startTime: "2031-05-04 22:45", schedule: { minutes: 5, hours: [] } },
      ["2031-05-04T23:05", "2031-05-05T00:05"],
    ],
    [
      "counts days from the month's end, and skips months that lack a day",
      { frequency: "Month", startTime: "2031-01-01 06:00", schedule: { monthDays: [30, -3] } },
      ["2031-01-29T06:00", "2031-01-30T06:00", "2031-02-26T06:00", "2031-03-29T06:00"],
    ],
    [
      "finds a fifth Monday in February",
      {
        frequency: "Month",
        interval: 12,
        startTime: "2031-02-01",
        schedule: { monthlyOccurrences: [{ day: "Monday", occurrence: 5 }] },
      },
      ["2044-02-29T00:00", "2072-02-29T00:00"],
    ],
  ])("%s", (_name, recurrence, expected) => {
    expect(first(recurrence, expected.length)).toEqual(expected);
  });

  it("fires at its very end, and not after", () => {
    const recurrence = { frequency: "Hour", startTime: "2031-05-04 10:00", endTime: "2031-05-04 11:00" };
    expect(first(recurrence, 5)).toEqual(["2031-05-04T10:00", "2031-05-04T11:00"]);
  });

  it("says itself in words", () => {
    const schedule = { hours: [18, 6], minutes: 30, monthlyOccurrences: [{ day: "Friday", occurrence: -1 }] };
    expect(timetableOf({ frequency: "Month", interval: 2, startTime: "2031-01-01", schedule }).inWords()).toBe(
      "Every 2 months on the last Friday at 06:30 and 18:30, from 2031-01-01T00:00:00Z",
    );
  });

  it("has the same slots forwards and backwards", async () => {
    const rules = fc.constantFrom(
      { frequency: "Hour" },
      { frequency: "Day" },
      { frequency: "Day", schedule: { hours: [0, 2, 23] } },
      { frequency: "Week", schedule: { weekDays: ["Sunday"], minutes: [15] } },
      { frequency: "Month", schedule: { monthDays: [-1, 3, 28] } },
    );
    const property = fc.property(
      nearClockChange,
      rules,
      fc.integer({ min: 1, max: 3 }),
      ({ zone, time }, rule, interval) => {
        const { slots } = timetableOf({ ...rule, interval, startTime: zone.format(time), timeZone: zone.name });
        const range = { from: time - 40 * DAY, to: time + 100 * DAY };
        const forwards = [...slotsIn(slots, range)];
        expect(forwards[0]).toBeGreaterThanOrEqual(time);
        expect([...slotsIn(slots, range, -1)].reverse()).toEqual(forwards);
      },
    );
    await fc.assert(property);
  });
});
