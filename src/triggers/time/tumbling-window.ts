import { z } from "zod";
import type { Dependency } from "../../calendar/timetable.ts";
import { reachesItself, Windows } from "../../calendar/windows.ts";
import { windowsInWords } from "../../calendar/words.ts";
import { UTC } from "../../calendar/zone.ts";
import { parseDate } from "../../model/dates.ts";
import type { Data, Value } from "../../model/value.ts";
import type { CheckContext, ConfigProblem } from "../../plugin/definition.ts";
import { duration, fixed } from "../../plugin/fields.ts";
import { retryPolicy } from "../../plugin/retry.ts";
import { defineTrigger } from "../../plugin/trigger.ts";
import { dateText, instantOf, positiveSpan, span, withZonedTimes, zoneKey } from "./fields.ts";

const dependency = z.strictObject({
  namespace: z.string().optional().describe("Of the upstream flow. This flow's by default."),
  flowId: z.string().optional().describe("The upstream flow. This one by default."),
  triggerId: z.string().optional().describe("The upstream window trigger."),
  self: z.boolean().default(false).describe("In place of those three: this trigger's own earlier windows."),
  offset: span().optional().describe("From the window's start to the start of the time it waits for, such as `-PT1H`."),
  size: positiveSpan().optional().describe("The length of the time it waits for. The window's own size by default."),
});

const config = z.strictObject({
  size: positiveSpan().describe("The length of a window. Days, weeks and months follow the zone's calendar."),
  every: positiveSpan().optional().describe("From one start to the next. `size` by default; else overlap or gaps."),
  startTime: dateText().describe("The start of the first window. Past windows all run."),
  endTime: dateText().optional().describe("Only windows that end by then run."),
  timezone: zoneKey,
  delay: duration().prefault("PT0S").describe("A window is due at its end plus this."),
  maxConcurrency: fixed(z.int().min(0)).default(1).describe("Most windows running at once. 0 also means one."),
  order: z.enum(["OLDEST_FIRST", "NEWEST_FIRST"]).default("OLDEST_FIRST").describe("Which due window starts first."),
  retry: retryPolicy.optional().describe("Runs a failed window again, as a new execution."),
  dependsOn: fixed(z.array(dependency)).optional().describe("Windows that must have succeeded first."),
  dependencyTimeout: duration().optional().describe("A window that waits longer fails. No limit by default."),
  doneUntil: dateText().optional().describe("Windows that end by then count as succeeded, and do not run."),
});

const NOT_FOR_WINDOWS = {
  allowConcurrent: "Set maxConcurrency instead.",
  dedupe: "Remove it. Each window runs once as it is.",
};

type Config = z.output<typeof config>;
type WrittenDependency = z.output<typeof dependency>;

export const tumblingWindow = defineTrigger({
  type: "core.trigger.TumblingWindow",
  notInKestra: true,
  summary:
    "Starts a flow once for each window of time, after the window ends and all that it depends on has succeeded.",
  config,
  event: z.object({
    windowStart: z.string().describe("The window's first moment, in the trigger's zone."),
    windowEnd: z.string().describe("The first moment after it."),
    date: z.string().describe("When the window became due: its end plus `delay`."),
    timezone: z.string().describe("The IANA name of the trigger's zone."),
  }),
  concurrent: true,
  // The cursor keeps to it as well, but only this holds back a restart or a replay.
  limit: ({ maxConcurrency = 1 }) => Math.max(1, Number(maxConcurrency)),
  examples: [
    {
      title: "Each hour, ten minutes after it ends",
      config: { size: "PT1H", startTime: "2027-01-01", delay: "PT10M" },
    },
    {
      title: "Each day, after its hours and the day before",
      config: {
        size: "P1D",
        startTime: "2027-01-01",
        timezone: "Europe/Berlin",
        dependsOn: [
          { flowId: "load_orders", triggerId: "hourly" },
          { self: true, offset: "-P1D" },
        ],
      },
    },
  ],
  variables: withZonedTimes,

  timetable(config) {
    const slots = windowsOf(config);
    const { zone } = slots.shape;
    return {
      kind: "windows",
      zone,
      slots,
      inWords: () => windowsInWords(slots.shape, config.delay),
      delay: config.delay,
      maxConcurrency: Math.max(1, config.maxConcurrency),
      newestFirst: config.order === "NEWEST_FIRST",
      retry: config.retry,
      dependsOn: config.dependsOn?.map(toDependency) ?? [],
      dependencyTimeout: config.dependencyTimeout,
      doneUntil: instantOf(config.doneUntil, zone),
    };
  },

  upstreams(given) {
    const entries = (given.dependsOn ?? []) as Data[];
    const text = (name: Value | undefined): string | undefined => name?.toString();
    return entries
      .filter(({ triggerId }) => triggerId)
      .map(({ namespace, flowId, triggerId }) => ({
        namespace: text(namespace),
        flowId: text(flowId),
        triggerId: String(triggerId),
      }));
  },

  check(context) {
    for (const problem of problemsOf(context)) context.report(problem);
  },
});

function windowsOf(config: Pick<Config, "size" | "every" | "startTime" | "endTime" | "timezone">): Windows {
  const { size, every, timezone: zone = UTC } = config;
  const start = parseDate(config.startTime, zone.name).time;
  return new Windows({ start, end: instantOf(config.endTime, zone), size, every, zone });
}

function toDependency({ namespace, flowId, triggerId, offset, size }: WrittenDependency): Dependency {
  return { on: triggerId === undefined ? undefined : { namespace, flowId, triggerId }, offset, size };
}

function* problemsOf({ config, given, flow }: CheckContext<Config>): Generator<ConfigProblem> {
  const { size, startTime, dependsOn = [] } = config;
  for (const [key, fix] of Object.entries(NOT_FOR_WINDOWS)) {
    if (given[key] === undefined) continue;
    yield { code: "window.unsupported-key", path: [key], problem: `Windows do not take ${key}.`, fix };
  }

  const knowsZone = given.timezone === undefined || config.timezone !== undefined;
  if (size && startTime && knowsZone && windowsOf({ ...config, size, startTime }).after(-Infinity) === undefined) {
    yield {
      code: "time.never-fires",
      path: ["endTime"],
      problem: "No whole window fits between startTime and endTime.",
      fix: "Move endTime to the end of the last window that should run.",
    };
  }

  for (const [index, entry] of dependsOn.entries()) {
    const { namespace = flow.namespace, flowId = flow.id, triggerId, self } = entry;
    const path = ["dependsOn", index];
    const namesOther = (entry.namespace ?? entry.flowId ?? triggerId) !== undefined;
    const namesItself = namespace === flow.namespace && flowId === flow.id && triggerId === given.id;

    if (self ? namesOther : triggerId === undefined) {
      const problem = "A dependency needs either a triggerId or self: true, and not both.";
      const fix = "Write { flowId: load, triggerId: hourly } or { self: true, offset: -PT1H }.";
      yield { code: "window.bad-dependency", path, problem, fix };
    } else if ((self || namesItself) && size && reachesItself(size, entry)) {
      yield {
        code: "window.waits-for-itself",
        path: entry.offset ? [...path, "offset"] : path,
        problem: "With this offset and size each window would wait for itself or a later one, so none could ever run.",
        fix: `Give a negative offset at least as long as the size, such as offset: -${given.size} for the window before.`,
      };
    }
  }
}
