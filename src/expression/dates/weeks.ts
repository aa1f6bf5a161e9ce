import { createRequire } from "node:module";
import { DateTime, Info, type WeekdayNumbers, type WeekSettings } from "luxon";
import { memo } from "../../model/memo.ts";

const WORLD = "001";

// Intl does not say how many days a first week needs, and Luxon would take it for four in every locale.
const weekSettingsOf = memo(100, (locale: string): WeekSettings => {
  const { minDays } = createRequire(import.meta.url)("cldr-core/supplemental/weekData.json").supplemental.weekData;
  const { region = WORLD } = new Intl.Locale(locale).maximize();
  return {
    firstDay: Info.getStartOfWeek({ locale }),
    weekend: Info.getWeekendWeekdays({ locale }),
    minimalDays: Number(minDays[region] ?? minDays[WORLD]) as WeekdayNumbers,
  };
});

/** The same time, with its weeks numbered as in its locale. */
export function withLocalWeeks(dateTime: DateTime): DateTime {
  const locale = dateTime.locale as string;
  const options = { zone: dateTime.zone, locale, weekSettings: weekSettingsOf(locale) };
  return DateTime.fromMillis(dateTime.toMillis(), options);
}

/** Days before the month's first week, which by the locale may need up to four days of its own, are in week 0. */
export function weekOfMonth(dateTime: DateTime): number {
  const daysInWeekBefore = dateTime.startOf("month").localWeekday - 1;
  const startsInWeekOne = 7 - daysInWeekBefore >= weekSettingsOf(dateTime.locale as string).minimalDays;
  return Math.ceil((dateTime.day + daysInWeekBefore) / 7) - (startsInWeekOne ? 0 : 1);
}
