export { dateTimeBetween, timeBetween } from "../../triggers/conditions/between.ts";
export { dayWeek, dayWeekInMonth, publicHoliday, weekend } from "../../triggers/conditions/days.ts";
export { expression, not, or } from "../../triggers/conditions/logic.ts";
export { schedule } from "../../triggers/time/schedule.ts";
export { scheduleOnDates } from "../../triggers/time/schedule-on-dates.ts";
export { tumblingWindow } from "../../triggers/time/tumbling-window.ts";
