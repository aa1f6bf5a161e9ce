import { dueThrough, snapped, type WindowTimetable } from "../../calendar/timetable.ts";
import type { Reach, Windows } from "../../calendar/windows.ts";
import { upstreamsOf } from "../../flow/dependencies.ts";
import { gapsIn, merged, type TimeRange } from "../../model/time-range.ts";
import type { IntakeParts } from "../parts.ts";
import { dependenciesOf, hasWindows } from "./dependencies.ts";
import { cursorOf } from "./orders.ts";
import { bindSeries, type Series } from "./series.ts";

export interface SeriesRanges {
  series: Series;
  /** Each goes from one slot to another. */
  ranges: TimeRange[];
}

interface Dependent {
  series: Series<WindowTimetable>;
  reach: Reach;
  /** Later windows have not been taken yet, and will see the new data when they are. */
  through: number;
}

/** The given windows, first, and then all that depend on them, however indirectly. */
export async function withDownstream(parts: IntakeParts, origin: Series, range: TimeRange): Promise<SeriesRanges[]> {
  const found = new Map<string, SeriesRanges>([[origin.id, { series: origin, ranges: [range] }]]);
  const dependents = new Map<string, Dependent[]>();
  const unvisited = [{ upstream: origin, range }];

  for (const { upstream, range } of unvisited) {
    if (!hasWindows(upstream)) continue;
    if (!dependents.has(upstream.id)) dependents.set(upstream.id, await dependentsOf(parts, upstream));
    for (const dependent of dependents.get(upstream.id) ?? []) {
      const { series } = dependent;
      const affected = windowsAffected(dependent, upstream, range);
      if (!affected) continue;
      const known = found.get(series.id)?.ranges ?? [];
      const added = gapsIn(affected, known).flatMap((gap) => snapped(series.timetable, gap) ?? []);
      if (added.length === 0) continue;
      found.set(series.id, { series, ranges: merged([...known, ...added]) });
      unvisited.push(...added.map((each) => ({ upstream: series, range: each })));
    }
  }
  return [...found.values()];
}

async function dependentsOf(parts: IntakeParts, upstream: Series): Promise<Dependent[]> {
  const dependents: Dependent[] = [];
  for (const flow of parts.flows.all()) {
    for (const trigger of flow.triggers) {
      const isNear =
        trigger === upstream.trigger || upstreamsOf(flow, trigger).some((name) => name.flow === upstream.flow.key);
      const series = isNear ? await bindSeries(parts, flow, trigger) : undefined;
      if (!series || !hasWindows(series)) continue;
      const { boundary = -Infinity } = await cursorOf(parts, series);
      const through = Math.min(boundary - 1, dueThrough(series.timetable, parts.host.clock.now()));
      const { links } = await dependenciesOf(parts, series);
      for (const link of links) {
        if (link.upstream.id === upstream.id) dependents.push({ series, reach: link.reach, through });
      }
    }
  }
  return dependents;
}

function windowsAffected(
  { series, reach, through }: Dependent,
  upstream: Series<WindowTimetable>,
  range: TimeRange,
): TimeRange | undefined {
  const { slots } = series.timetable;
  const changedUntil = upstream.timetable.slots.endOf(range.to);
  const from = firstWindow(slots, through, (slot) => slots.periodReached(slot, reach).end > range.from);
  const beyond = firstWindow(slots, through, (slot) => slots.periodReached(slot, reach).start >= changedUntil);
  // Where each window leans on the one before, the change reaches all that follow.
  const isChain = series.id === upstream.id && from <= slots.nextStart(range.to) && beyond > slots.nextStart(range.to);
  return snapped(series.timetable, { from, to: isChain ? through : Math.min(through, beyond - 1) });
}

/** The first window up to `through` that passes a test which later ones pass too; failing that, the one after them. */
function firstWindow({ steps, shape }: Windows, through: number, test: (slot: number) => boolean): number {
  let low = 0;
  let high = through < shape.start ? 0 : steps.indexAt(through) + 1;
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (test(steps.at(middle))) high = middle;
    else low = middle + 1;
  }
  return steps.at(low);
}
