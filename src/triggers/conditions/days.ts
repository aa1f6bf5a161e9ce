import { z } from "zod";
import { holidayPlace, isPublicHoliday } from "../../calendar/holidays.ts";
import { WEEKDAYS } from "../../calendar/recurrence.ts";
import { TriplineError } from "../../model/problem.ts";
import { defineCondition } from "../../plugin/condition.ts";
import { anyCase } from "../time/fields.ts";
import { momentKeys, momentOf } from "./moment.ts";

const DAY_NAMES = WEEKDAYS.map((name) => name.toUpperCase());
const POSITIONS = ["FIRST", "SECOND", "THIRD", "FOURTH", "LAST"] as const;
const SATURDAY = 6;

const dayOfWeek = anyCase(DAY_NAMES).describe("The day of the week.");

export const dayWeek = defineCondition({
  type: "core.condition.DayWeek",
  summary: "Holds on one day of the week.",
  config: z.strictObject({ dayOfWeek, ...momentKeys }),
  examples: [{ title: "On Mondays", config: { dayOfWeek: "MONDAY" } }],
  test: (context) => DAY_NAMES[momentOf(context).weekday - 1] === context.config.dayOfWeek,
});

export const dayWeekInMonth = defineCondition({
  type: "core.condition.DayWeekInMonth",
  summary: "Holds on a day such as the first Monday or the last Friday of the month.",
  config: z.strictObject({
    dayOfWeek,
    dayInMonth: anyCase(POSITIONS).describe("Which of the month's days with that name."),
    ...momentKeys,
  }),
  examples: [{ title: "On the last Friday", config: { dayOfWeek: "FRIDAY", dayInMonth: "LAST" } }],

  test(context) {
    const { dayOfWeek, dayInMonth } = context.config;
    const { weekday, day, daysInMonth } = momentOf(context);
    if (DAY_NAMES[weekday - 1] !== dayOfWeek) return false;
    return dayInMonth === "LAST" ? day + 7 > daysInMonth : Math.ceil(day / 7) === POSITIONS.indexOf(dayInMonth) + 1;
  },
});

export const weekend = defineCondition({
  type: "core.condition.Weekend",
  summary: "Holds on Saturdays and Sundays.",
  config: z.strictObject(momentKeys),
  examples: [{ title: "At the weekend in Sydney", config: { timezone: "Australia/Sydney" } }],
  test: (context) => momentOf(context).weekday >= SATURDAY,
});

export const publicHoliday = defineCondition({
  type: "core.condition.PublicHoliday",
  summary: "Holds on the public holidays of a country or one of its regions.",
  config: z.strictObject({
    country: z
      .string()
      .regex(/^[a-z]{2}$/i, "Use the country's two-letter ISO code, such as US, GB or DE.")
      .describe("A two-letter ISO code, such as `DE`."),
    subDivision: z.string().optional().describe("A region's code, such as `BY`. Adds its holidays to the country's."),
    ...momentKeys,
  }),
  examples: [{ title: "On Bavaria's holidays", config: { country: "DE", subDivision: "BY" } }],
  test: (context) => isPublicHoliday(momentOf(context).toISODate(), context.config.country, context.config.subDivision),

  check({ config: { country, subDivision }, report }) {
    try {
      if (country) holidayPlace(country, subDivision);
    } catch (error) {
      if (!(error instanceof TriplineError)) throw error;
      const { code, problem, fix = "" } = error;
      report({ code, path: [code === "holiday.unknown-region" ? "subDivision" : "country"], problem, fix });
    }
  },
});
