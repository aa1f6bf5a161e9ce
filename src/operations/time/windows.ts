import { z } from "zod";
import { dueThrough, snapped, type WindowTimetable } from "../../calendar/timetable.ts";
import { cancelSlots, rerunSlots } from "../../intake/cursors/orders.ts";
import type { Series } from "../../intake/cursors/series.ts";
import { type Run, WINDOW_STATES, type WindowState, windowRuns } from "../../intake/cursors/window-states.ts";
import { TriplineError } from "../../model/problem.ts";
import type { TimeRange } from "../../model/time-range.ts";
import { instant, localTime, triggerFields, triggerPath } from "../fields.ts";
import { listOf, pageFields } from "../lists.ts";
import { defineOperation } from "../operation.ts";
import type { Service } from "../service.ts";
import { readRange, requireWindows } from "./series.ts";
import { describeWindows, windowView } from "./window-view.ts";

const WINDOWS_PATH = "/triggers/{namespace}/{flowId}/{triggerId}/windows";

const rangeFields = {
  start: localTime.optional().describe("Of the windows that start then or later. The first window by default."),
  end: localTime.optional().describe("Likewise, included. By default up to the next window to fall due."),
};

const chosen = z.object({
  ...triggerFields,
  start: localTime.describe("A window's start, or any time in it. A bare date is every window that starts that day."),
  end: localTime.optional().describe("Makes it all the windows that start from `start` to this, included."),
});

export const listWindows = defineOperation({
  name: "windows.list",
  summary: "Lists a trigger's windows, each with its state, its due time and the window that it waits for.",
  route: `GET ${WINDOWS_PATH}`,
  role: "viewer",
  input: z.object({
    ...triggerFields,
    ...rangeFields,
    state: z.array(z.enum(WINDOW_STATES)).optional(),
    order: z.enum(["NEWEST_FIRST", "OLDEST_FIRST"]).default("NEWEST_FIRST"),
    ...pageFields,
  }),
  output: listOf(windowView),
  async handle(input, context) {
    const { service } = context;
    const series = await requireWindows(service, input);
    const all = await windowRuns(service, series, shownRange(service, series, input));
    const runs = all.filter(({ state }) => input.state?.includes(state) ?? true);
    const page = windowsOnPage(runs, input).map(({ index, state }) => ({
      slot: series.timetable.slots.steps.at(index),
      state,
    }));
    return { results: await describeWindows(context, series, page), total: sizeOf(runs) };
  },
});

export const summariseWindows = defineOperation({
  name: "windows.summary",
  summary: "Gives the states of any number of windows as runs of neighbours in the same state, oldest first.",
  route: `GET ${WINDOWS_PATH}/summary`,
  role: "viewer",
  input: z.object({ ...triggerFields, ...rangeFields }),
  output: z.object({
    timezone: z.string(),
    inWords: z.string(),
    counts: z.partialRecord(z.enum(WINDOW_STATES), z.int()),
    runs: z.array(
      z.object({
        state: z.enum(WINDOW_STATES),
        count: z.int(),
        start: instant.describe("Of its first window."),
        end: instant.describe("Of its last window."),
      }),
    ),
  }),
  async handle(input, { service }) {
    const series = await requireWindows(service, input);
    const { zone, slots, inWords } = series.timetable;
    const counts: Partial<Record<WindowState, number>> = {};
    const runs = (await windowRuns(service, series, shownRange(service, series, input))).map((run) => {
      const { state, first, last } = run;
      counts[state] = (counts[state] ?? 0) + sizeOf([run]);
      const end = slots.endOf(slots.steps.at(last));
      return { state, count: sizeOf([run]), start: zone.format(slots.steps.at(first)), end: zone.format(end) };
    });
    return { timezone: zone.name, inWords: inWords(), counts, runs };
  },
});

const changesWindows = {
  role: "operator",
  input: chosen,
  output: z.object({ count: z.int().describe("How many windows it concerns.") }),
  audit: {
    subject: ({ start, end = start, ...name }: z.output<typeof chosen>) =>
      `${triggerPath(name)} from ${start} to ${end}`,
  },
} as const;

export const rerunWindows = defineOperation({
  name: "windows.rerun",
  summary: "Runs windows again, whatever their state, on the current revision and within `maxConcurrency`.",
  route: `POST ${WINDOWS_PATH}/rerun`,
  ...changesWindows,
  async handle(input, { service }) {
    const series = await requireWindows(service, input);
    const range = chosenRange(series, input);
    await rerunSlots(service, series, range);
    return { count: series.timetable.slots.count(range) };
  },
});

export const cancelWindows = defineOperation({
  name: "windows.cancel",
  summary: "Cancels windows that have yet to run, and kills running ones. Those that have ended stay as they are.",
  route: `POST ${WINDOWS_PATH}/cancel`,
  ...changesWindows,
  async handle(input, { service }) {
    const series = await requireWindows(service, input);
    const range = chosenRange(series, input);
    const runs = await windowRuns(service, series, range);
    await cancelSlots(service, series, range);
    return { count: sizeOf(runs.filter(({ state }) => !["SUCCESS", "FAILED", "CANCELLED"].includes(state))) };
  },
});

function shownRange(
  { host }: Service,
  { timetable }: Series<WindowTimetable>,
  input: { start?: string; end?: string },
): TimeRange {
  const lastDue = dueThrough(timetable, host.clock.now());
  return readRange(timetable, input, {
    from: timetable.slots.shape.start,
    to: timetable.slots.after(lastDue) ?? lastDue,
  });
}

function chosenRange(
  { timetable }: Series<WindowTimetable>,
  { start, end }: { start: string; end?: string },
): TimeRange {
  const { slots, inWords } = timetable;
  const asked = readRange(timetable, { start, end: end ?? start }, { from: 0, to: 0 });
  const range = snapped(timetable, asked);
  if (range) return range;
  const holding = slots.before(asked.from);
  if (holding !== undefined && asked.to < slots.endOf(holding)) return { from: holding, to: holding };
  throw new TriplineError("window.not-found", {
    kind: "not-found",
    problem: `There is no window ${end === undefined ? `at ${start}` : `from ${start} to ${end}`}.`,
    fix: `The trigger is set to: ${inWords()}.`,
  });
}

function sizeOf(runs: Run[]): number {
  return runs.reduce((sum, { first, last }) => sum + last - first + 1, 0);
}

function windowsOnPage(
  runs: Run[],
  { page, size, order }: { page: number; size: number; order: string },
): { index: number; state: WindowState }[] {
  const backwards = order === "NEWEST_FIRST";
  const found: { index: number; state: WindowState }[] = [];
  let toSkip = (page - 1) * size;
  for (const { first, last, state } of backwards ? runs.toReversed() : runs) {
    for (let position = toSkip; position <= last - first && found.length < size; position++) {
      found.push({ index: backwards ? last - position : first + position, state });
    }
    toSkip = Math.max(0, toSkip - (last - first + 1));
  }
  return found;
}
