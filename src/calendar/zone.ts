import { createRequire } from "node:module";
import { IANAZone } from "luxon";
import { memo } from "../model/memo.ts";
import { TriplineError } from "../model/problem.ts";
import { nearestName } from "../model/suggest.ts";
import { ZonedTime } from "../model/value.ts";
import { DAY, HOUR, MINUTE } from "./timeline.ts";

/**
 * A time zone. A "wall" time is what its clocks show, written as epoch milliseconds as though the zone were UTC;
 * a "day" is a wall time divided by the length of a day.
 */
export class Zone {
  // Asking Intl costs microseconds, so it is asked once a day, and for each instant only on a day when clocks change.
  private readonly offsetAtMidnight = memo(20_000, (utcDay: number) => this.askIntl(utcDay * DAY));
  private readonly changeDuring = memo(200, (utcDay: number) => this.findChange(utcDay));

  constructor(readonly name: string) {}

  /** Milliseconds ahead of UTC. */
  offsetAt(time: number): number {
    if (this.name === "UTC") return 0;
    const utcDay = Math.floor(time / DAY);
    const early = this.offsetAtMidnight(utcDay);
    const late = this.offsetAtMidnight(utcDay + 1);
    return early === late || time < this.changeDuring(utcDay) ? early : late;
  }

  wallAt(time: number): number {
    return time + this.offsetAt(time);
  }

  dayAt(time: number): number {
    return Math.floor(this.wallAt(time) / DAY);
  }

  /** When the clocks show `wall`: twice for a repeated time, and for a skipped one, later by the length of the gap. */
  instantsOf(wall: number): [number] | [number, number] {
    const byOldOffset = wall - this.offsetAt(wall - DAY);
    const byNewOffset = wall - this.offsetAt(wall + DAY);
    if (byOldOffset === byNewOffset || this.wallAt(byNewOffset) !== wall) return [byOldOffset];
    return this.wallAt(byOldOffset) === wall ? [byOldOffset, byNewOffset] : [byNewOffset];
  }

  /** Such as `2031-03-09T09:00:00+01:00`. Milliseconds show only when there are any. */
  readonly format: (time: number) => string = memo(16, (time: number) => {
    const offset = Math.trunc(this.offsetAt(time) / MINUTE) * MINUTE;
    const wall = new Date(time + offset).toISOString().slice(0, time % 1000 === 0 ? 19 : 23);
    if (offset === 0) return `${wall}Z`;
    return wall + (offset < 0 ? "-" : "+") + formatClock(Math.abs(offset));
  });

  zoned(time: number): ZonedTime {
    return new ZonedTime(this.format(time), this.name);
  }

  private askIntl(time: number): number {
    return Math.round(IANAZone.create(this.name).offset(time) * MINUTE);
  }

  private findChange(utcDay: number): number {
    let before = utcDay * DAY;
    let after = before + DAY;
    while (after - before > 1) {
      const middle = Math.floor((before + after) / 2);
      if (this.askIntl(middle) === this.offsetAtMidnight(utcDay)) before = middle;
      else after = middle;
    }
    return after;
  }
}

/** Milliseconds since midnight as `09:05`. */
export function formatClock(milliseconds: number): string {
  const parts = [milliseconds / HOUR, (milliseconds % HOUR) / MINUTE];
  return parts.map((part) => String(Math.floor(part)).padStart(2, "0")).join(":");
}

export const UTC = new Zone("UTC");

/** The zone with this IANA or Windows name, in any letter case. Throws a TriplineError for an unknown one. */
export const zoneNamed: (name: string) => Zone = memo(1000, (text: string) => {
  const name = text.trim();
  if (/^(utc|z)$/i.test(name)) return UTC;
  if (IANAZone.isValidZone(name)) return new Zone(properCase(name));

  const fromWindows = windowsZones().find((zone) => zone._other.toLowerCase() === name.toLowerCase());
  if (fromWindows) return new Zone(fromWindows._type);
  throw new TriplineError("time.unknown-zone", {
    problem: `"${text}" is not a time zone.`,
    fix: `Use an IANA name such as ${nearestName(name, Intl.supportedValuesOf("timeZone")) ?? "Europe/Berlin"}, or a Windows name such as "W. Europe Standard Time".`,
  });
});

/** Intl would also swap today's names for old ones, such as Asia/Kolkata for Asia/Calcutta. */
function properCase(name: string): string {
  const { timeZone } = new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions();
  return timeZone.toLowerCase() === name.toLowerCase() ? timeZone : name;
}

interface WindowsZone {
  _other: string;
  _type: string;
  _territory: string;
}

function windowsZones(): WindowsZone[] {
  const table = createRequire(import.meta.url)("cldr-core/supplemental/windowsZones.json");
  const rows: { mapZone: WindowsZone }[] = table.supplemental.windowsZones.mapTimezones;
  // Territory 001, "the world", marks each name's main zone.
  return rows.map((row) => row.mapZone).filter((zone) => zone._territory === "001");
}
