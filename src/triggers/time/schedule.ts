import { z } from "zod";
import { cronTimeline, parseCron } from "../../calendar/cron.ts";
import { recurrenceTimeline } from "../../calendar/recurrence.ts";
import { bounded, type Timeline } from "../../calendar/timeline.ts";
import type { ScheduleTimetable } from "../../calendar/timetable.ts";
import { cronInWords, rangeInWords, recurrenceInWords } from "../../calendar/words.ts";
import { UTC, type Zone } from "../../calendar/zone.ts";
import { parseEndDate } from "../../model/dates.ts";
import { TriplineError } from "../../model/problem.ts";
import type { CheckContext, ConfigProblem } from "../../plugin/definition.ts";
import { duration } from "../../plugin/fields.ts";
import { defineTrigger } from "../../plugin/trigger.ts";
import { dateText, instantOf, missedKey, withZonedTimes, zoneKey } from "./fields.ts";
import { recurrence, recurrenceProblems } from "./recurrence.ts";

const config = z.strictObject({
  cron: z.string().optional().describe("Minute, hour, day, month and weekday, or a nickname such as `@daily`."),
  withSeconds: z.boolean().default(false).describe("`cron` has six fields, seconds first."),
  recurrence: recurrence.optional().describe("In place of `cron`: a schedule as Azure Data Factory writes it."),
  timezone: zoneKey,
  startTime: dateText().optional().describe("Nothing fires earlier."),
  endTime: dateText().optional().describe("Nothing fires later. A bare date includes that whole day."),
  recoverMissedSchedules: missedKey,
  lateMaximumDelay: duration().optional().describe("A time that is later than this is dropped, except in a backfill."),
});

type Config = z.output<typeof config>;

export const scheduleEvent = z.object({
  date: z.string().describe("The scheduled time, not the clock's, in the trigger's zone."),
  next: z.string().optional().describe("The next scheduled time at which the conditions hold."),
  previous: z.string().optional().describe("The last one before this."),
  timezone: z.string().describe("The IANA name of the trigger's zone."),
});

export const schedule = defineTrigger({
  type: "core.trigger.Schedule",
  summary: "Starts a flow at the times of a cron expression or a recurrence.",
  config,
  event: scheduleEvent,
  concurrent: false,
  examples: [
    { title: "At nine on weekdays", config: { cron: "0 9 * * 1-5", timezone: "Europe/Paris" } },
    {
      title: "On the last Friday of every second month",
      config: {
        recurrence: {
          frequency: "Month",
          interval: 2,
          startTime: "2027-01-01 18:00",
          timeZone: "Eastern Standard Time",
          schedule: { monthlyOccurrences: [{ day: "Friday", occurrence: -1 }] },
        },
      },
    },
  ],
  variables: withZonedTimes,
  timetable,

  check(context) {
    for (const problem of problemsOf(context)) context.report(problem);
  },
});

function timetable(config: Config): ScheduleTimetable {
  const zone = config.timezone ?? config.recurrence?.timeZone ?? UTC;
  const endTime = config.endTime ?? config.recurrence?.endTime;
  const from = instantOf(config.startTime ?? config.recurrence?.startTime, zone);
  const to = endTime === undefined ? undefined : parseEndDate(endTime, zone.name);
  const { slots, inWords } = patternOf(config, zone, from);
  return {
    kind: "schedule",
    zone,
    slots: bounded(slots, { to }),
    inWords: () => inWords() + rangeInWords({ from, to }, zone),
    missed: config.recoverMissedSchedules,
    lateLimit: config.lateMaximumDelay,
  };
}

function patternOf(config: Config, zone: Zone, start: number | undefined): { slots: Timeline; inWords(): string } {
  if (!config.recurrence) {
    const cron = parseCron(config.cron ?? "", config.withSeconds);
    return { slots: bounded(cronTimeline(cron, zone), { from: start }), inWords: () => cronInWords(cron) };
  }
  if (start === undefined) {
    throw new TriplineError("time.bad-recurrence", {
      problem: "A recurrence needs a startTime to count its periods from.",
      fix: "Add one, such as startTime: 2027-03-01 09:00.",
    });
  }
  const anchored = { ...config.recurrence, start };
  return { slots: recurrenceTimeline(anchored, zone), inWords: () => recurrenceInWords(anchored, zone) };
}

function* problemsOf({ config, given }: CheckContext<Config>): Generator<ConfigProblem> {
  const key = given.recurrence === undefined ? "cron" : "recurrence";
  if ((given.cron === undefined) === (given.recurrence === undefined)) {
    yield {
      code: "time.cron-or-recurrence",
      path: given.cron === undefined ? [] : [key],
      problem: "A schedule needs either cron or recurrence, and not both.",
      fix: 'Keep one, such as cron: "0 9 * * *".',
    };
    return;
  }

  if (config.recurrence) {
    for (const problem of recurrenceProblems(config.recurrence)) yield { ...problem, path: [key, ...problem.path] };
    const twins = { timezone: "timeZone", startTime: "startTime", endTime: "endTime" } as const;
    for (const [outer, inner] of Object.entries(twins)) {
      if (given[outer] === undefined || config.recurrence[inner] === undefined) continue;
      const problem = `${outer} is also given as recurrence.${inner}.`;
      yield { code: "time.given-twice", path: [outer], problem, fix: "Keep one of them." };
    }
  }

  const isTemplated = (name: string): boolean =>
    given[name] !== undefined && config[name as keyof Config] === undefined;
  if (isTemplated(key) || isTemplated("withSeconds")) return;
  if (!["timezone", "startTime", "endTime"].some(isTemplated)) yield* timetableProblems(config as Config, key);
  else if (key === "cron")
    yield* timetableProblems({ ...(config as Config), startTime: undefined, endTime: undefined }, key);
}

function* timetableProblems(config: Config, key: string): Generator<ConfigProblem> {
  try {
    if (timetable(config).slots.after(0) !== undefined) return;
  } catch (error) {
    if (!(error instanceof TriplineError)) throw error;
    yield { code: error.code, path: [key], problem: error.problem, fix: error.fix ?? "" };
    return;
  }
  const ends = config.endTime ?? config.recurrence?.endTime;
  yield {
    code: "time.never-fires",
    path: [key],
    problem: `The ${key} matches no date${ends ? " between its start and its end" : ""}.`,
    fix: ends ? "Move endTime later." : "Choose days that exist in the months it visits.",
  };
}
