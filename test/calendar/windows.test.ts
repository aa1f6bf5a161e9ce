import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { parseSpan, type Span } from "../../src/calendar/span.ts";
import { firstSlots, HOUR, slotsIn } from "../../src/calendar/timeline.ts";
import { Windows } from "../../src/calendar/windows.ts";
import { UTC } from "../../src/calendar/zone.ts";
import { ALL_TIME } from "../../src/model/time-range.ts";
import { nearClockChange } from "./clock-changes.ts";

const span = (text: string) => parseSpan(text) as Span;
const sizes = fc.constantFrom("PT25M", "PT1H", "PT7H", "P1D", "P1DT6H", "P1W", "P1M").map(span);
const series = (start: string, size: string) => new Windows({ start: Date.parse(start), size: span(size), zone: UTC });

function needed(dependent: Windows, slot: string, upstream: Windows, offset?: string, size?: string) {
  const reach = { offset: offset ? span(offset) : undefined, size: size ? span(size) : undefined };
  const range = upstream.overlapping(dependent.periodReached(Date.parse(slot), reach));
  return range ? [...slotsIn(upstream, range)].map((start) => UTC.format(start).slice(5, 13)) : [];
}

describe("windows", () => {
  it("tile time: each begins where the last one ends, and is due exactly then", async () => {
    const property = fc.property(nearClockChange, sizes, ({ zone, time }, size) => {
      const windows = new Windows({ start: time, size, zone });
      const starts = firstSlots(windows, [ALL_TIME], 200);
      const ends = starts.map((start) => windows.endOf(start));
      expect([time, ...ends.slice(0, -1)]).toEqual(starts);
      expect(ends.map((end) => windows.startAt(end - 1))).toEqual(starts);
      expect(ends.slice(1).map((end) => windows.lastEndingBy(end - 1))).toEqual(starts.slice(0, -1));
    });
    await fc.assert(property, { numRuns: 200 });
  });

  it("need exactly the upstream windows that overlap their reach", async () => {
    const offsets = fc.constantFrom("PT0S", "-PT90M", "-P1D", "PT2H").map(span);
    const shapes = fc.record({ size: sizes, every: fc.option(sizes, { nil: undefined }) });
    const property = fc.property(nearClockChange, shapes, offsets, fc.nat(4), ({ zone, time }, shape, offset, day) => {
      const upstream = new Windows({ start: time + HOUR, zone, ...shape });
      const daily = new Windows({ start: time, size: span("P1D"), zone });
      const period = daily.periodReached(daily.steps.at(day), { offset });
      const candidates = [...slotsIn(upstream, { from: time, to: period.end - 1 })];
      const overlapping = candidates.filter((start) => upstream.endOf(start) > period.start);
      const range = upstream.overlapping(period);
      // Around a repeated hour, the ends of overlapping windows need not come in order.
      expect(range ? [...slotsIn(upstream, range)] : []).toEqual(
        candidates.filter((start) => start >= (overlapping[0] ?? Infinity)),
      );
    });
    await fc.assert(property, { numRuns: 300 });
  });

  it("find their upstream windows by offset and size", () => {
    const hourly = series("2031-05-01", "PT1H");
    const daily = series("2031-05-01", "P1D");
    const ten = "2031-05-09T10:00:00Z";
    expect(needed(hourly, ten, hourly, "-PT1H", "PT2H")).toEqual(["05-09T09", "05-09T10"]);
    expect(needed(hourly, ten, hourly, "PT1H")).toEqual(["05-09T11"]);
    expect(needed(hourly, ten, daily)).toEqual(["05-09T00"]);
    expect(needed(daily, "2031-05-09", daily, "-P2D", "P3D")).toEqual(["05-07T00", "05-08T00", "05-09T00"]);
    expect(needed(hourly, "2031-05-01", hourly, "-PT1H")).toEqual([]);
  });

  it("line up with a series that is off by milliseconds", () => {
    const upstream = series("2031-05-01T00:00:00.400Z", "PT1H");
    expect(needed(series("2031-05-01", "PT1H"), "2031-05-09T10:00:00Z", upstream)).toEqual(["05-09T10"]);
  });

  it("of a month from the 31st follow the months' ends, in offsets too", () => {
    const monthly = series("2031-01-31", "P1M");
    expect(firstSlots(monthly, [ALL_TIME], 3).map((start) => UTC.format(start).slice(5, 10))).toEqual([
      "01-31",
      "02-28",
      "03-31",
    ]);
    expect(needed(monthly, "2031-02-28", monthly, "-P1M")).toEqual(["01-31T00"]);
    expect(needed(monthly, "2031-02-28", series("2031-01-01", "P1D"))).toHaveLength(31);
  });
});
