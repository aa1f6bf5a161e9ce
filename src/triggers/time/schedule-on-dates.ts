import { z } from "zod";
import { listTimeline } from "../../calendar/timeline.ts";
import { datesInWords } from "../../calendar/words.ts";
import { UTC } from "../../calendar/zone.ts";
import { parseDate } from "../../model/dates.ts";
import { defineTrigger } from "../../plugin/trigger.ts";
import { dateText, missedKey, withZonedTimes, zoneKey } from "./fields.ts";
import { scheduleEvent } from "./schedule.ts";

export const scheduleOnDates = defineTrigger({
  type: "core.trigger.ScheduleOnDates",
  summary: "Starts a flow at each of a list of times.",
  config: z.strictObject({
    dates: z.array(dateText()).min(1).describe("In any order. One without an offset is in `timezone`."),
    timezone: zoneKey,
    recoverMissedSchedules: missedKey,
  }),
  event: scheduleEvent,
  concurrent: false,
  examples: [
    {
      title: "At two quarter ends",
      config: { dates: ["2031-03-31 18:00", "2031-06-30 18:00"], timezone: "Asia/Tokyo" },
    },
  ],
  variables: withZonedTimes,

  timetable({ dates, timezone: zone = UTC, recoverMissedSchedules }) {
    const times = dates.map((date) => parseDate(date, zone.name).time);
    return {
      kind: "schedule",
      zone,
      slots: listTimeline(times),
      inWords: () => datesInWords(times, zone),
      missed: recoverMissedSchedules,
      lateLimit: undefined,
    };
  },
});
