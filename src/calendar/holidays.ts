import type Holidays from "date-holidays";
import { memo } from "../model/memo.ts";
import { TriplineError } from "../model/problem.ts";
import type { MaybePromise } from "../model/value.ts";
import regionsByCountry from "./holiday-regions.json" with { type: "json" };
import { DAY } from "./timeline.ts";

let Library: typeof Holidays | undefined;

/**
 * Whether a `yyyy-MM-dd` date is a public holiday in a country (ISO 3166-1, such as `DE`) or one of its regions (`BY` or
 * `DE-BY`). Returns a promise only while the calendars load. Throws a TriplineError for an unknown country or region.
 */
export function isPublicHoliday(date: string, country: string, region = ""): MaybePromise<boolean> {
  if (!Library) {
    return import("date-holidays").then((module) => {
      Library = module.default;
      return isPublicHoliday(date, country, region);
    });
  }
  const place = holidayPlace(country, region);
  return holidaysOf(`${place.country}/${place.region}/${date.slice(0, 4)}`).has(date);
}

const holidaysOf = memo(500, (key: string): Set<string> => {
  const [country = "", region = "", year] = key.split("/");
  const calendar = calendarOf(country, region);
  // A holiday of several days may begin in the year before.
  const holidays = [Number(year) - 1, Number(year)].flatMap((each) => calendar.getHolidays(each));
  return new Set(
    holidays.flatMap(({ date, start, end }) => {
      const length = Math.max(1, Math.round((end.getTime() - start.getTime()) / DAY));
      const first = Date.parse(date.slice(0, 10));
      return Array.from({ length }, (_, index) => new Date(first + index * DAY).toISOString().slice(0, 10));
    }),
  );
});

function calendarOf(country: string, region: string): Holidays {
  const calendar = new (Library as typeof Holidays)();
  calendar.init({ country, state: region || undefined }, { types: ["public"] });
  return calendar;
}

/** The codes that the calendars use. Throws a TriplineError for a place that has none, without loading them. */
export function holidayPlace(writtenCountry: string, writtenRegion = ""): { country: string; region: string } {
  const country = writtenCountry.trim().toUpperCase();
  const region = writtenRegion.trim().toUpperCase().replace(`${country}-`, "");
  const regions = (regionsByCountry as Record<string, string | undefined>)[country];
  if (regions === undefined) {
    throw new TriplineError("holiday.unknown-country", {
      problem: `There is no holiday calendar for the country "${country}".`,
      fix: "Use its two-letter ISO code, such as US, GB or DE.",
    });
  }
  if (region && !regions.split(", ").includes(region)) {
    throw new TriplineError("holiday.unknown-region", {
      problem: `There is no holiday calendar for the region "${region}" of ${country}.`,
      fix: regions ? `Use one of ${regions}.` : "Leave the region out.",
    });
  }
  return { country, region };
}
