import type { WindowTimetable } from "../../calendar/timetable.ts";
import type { Reach } from "../../calendar/windows.ts";
import { findUpstream, resolveUpstream, type TriggerName } from "../../flow/dependencies.ts";
import type { Reader } from "../../store/dialect.ts";
import { firstGaps } from "../../store/slots/successes.ts";
import type { IntakeParts } from "../parts.ts";
import { bindSeries, type Series } from "./series.ts";

export interface Link {
  upstream: Series<WindowTimetable>;
  reach: Reach;
}

export interface Dependencies {
  links: Link[];
  /** While there are any, no window starts. */
  missing: TriggerName[];
}

/** The first time that a window needs and that has not succeeded. */
export interface Blocker {
  upstream: Series<WindowTimetable>;
  time: number;
}

export function hasWindows(series: Series): series is Series<WindowTimetable> {
  return series.timetable.kind === "windows";
}

export async function dependenciesOf(parts: IntakeParts, series: Series): Promise<Dependencies> {
  const dependencies: Dependencies = { links: [], missing: [] };
  if (!hasWindows(series)) return dependencies;
  for (const reach of series.timetable.dependsOn) {
    const name = resolveUpstream(series.flow, reach.on ?? { triggerId: series.trigger.id });
    const found = findUpstream(name, (key) => parts.flows.current(key));
    const upstream = found && (await bindSeries(parts, found.flow, found.trigger));
    if (upstream && hasWindows(upstream)) dependencies.links.push({ upstream, reach });
    else dependencies.missing.push(name);
  }
  return dependencies;
}

/** The starts of the first and last upstream window that a window needs. Those before the upstream's first are met. */
export function windowsNeeded(
  series: Series<WindowTimetable>,
  { upstream, reach }: Link,
  slot: number,
): { from: number; to: number } | undefined {
  const needed = upstream.timetable.slots.overlapping(series.timetable.slots.periodReached(slot, reach));
  if (!needed || upstream.id !== series.id) return needed;
  // On a day of 25 hours, an offset in hours can reach into the window itself.
  const to = Math.min(needed.to, series.timetable.slots.startAt(slot - 1));
  return needed.from <= to ? { from: needed.from, to } : undefined;
}

/** What each of these windows has to wait for. Successes are ranges, so it costs one look-up for each dependency. */
export async function blockersOf(
  read: Reader,
  series: Series,
  links: Link[],
  slots: number[],
): Promise<Map<number, Blocker>> {
  const blockers = new Map<number, Blocker>();
  if (!hasWindows(series) || links.length === 0) return blockers;
  const needs = slots.flatMap((slot) =>
    links.flatMap((link) => {
      const needed = windowsNeeded(series, link, slot);
      return needed ? [{ slot, upstream: link.upstream, ...needed }] : [];
    }),
  );
  const gaps = await firstGaps(
    read,
    needs.map(({ upstream, from }) => ({ series: upstream.id, time: from })),
  );
  for (const [index, { slot, upstream, from, to }] of needs.entries()) {
    const time = gaps[index] ?? from;
    if (!blockers.has(slot) && time < upstream.timetable.slots.nextStart(to)) blockers.set(slot, { upstream, time });
  }
  return blockers;
}
