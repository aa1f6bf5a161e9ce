import { FREQUENCIES, WEEKDAYS } from "../../calendar/recurrence.ts";
import { zoneNamed } from "../../calendar/zone.ts";
import { parseDate } from "../../model/dates.ts";
import type { Data } from "../../model/value.ts";
import { literal } from "../literal.ts";
import { choiceOf, type Fields, missing } from "./fields.ts";
import { type TriggerKind, unlessEmpty } from "./kind.ts";
import { inUtc } from "./parameters.ts";

export const scheduleTrigger: TriggerKind = {
  variables: { "trigger().scheduledtime": inUtc("trigger.date") },

  convert(given, { draft, cutOver }) {
    const recurrence = given.child("recurrence");
    const timeZone = zoneNamed(recurrence.text("timeZone") ?? "UTC").name;
    const startTime = recurrence.required("startTime");
    const endTime = recurrence.text("endTime");
    if (endTime && parseDate(endTime, timeZone).time <= cutOver) {
      draft.warn("import.ended", `It ended at ${endTime}, so it has nothing left to fire.`);
    }
    if (recurrence.has("count")) {
      draft.holdBack("import.count", 'Its "count" is not carried over.', "Set an endTime in its place.");
    }
    return {
      id: "schedule",
      type: "core.trigger.Schedule",
      recurrence: {
        frequency: recurrence.choice("frequency", FREQUENCIES) ?? missing("frequency"),
        interval: recurrence.integer("interval") ?? 1,
        startTime: literal(startTime),
        endTime: endTime && literal(endTime),
        timeZone,
        schedule: scheduleOf(recurrence.child("schedule")),
      },
      allowConcurrent: true,
    };
  },
};

function scheduleOf(given: Fields): Data | undefined {
  const occurrences = given.children("monthlyOccurrences").map((entry) => ({
    day: entry.choice("day", WEEKDAYS) ?? missing("day"),
    occurrence: entry.integer("occurrence"),
  }));
  const schedule = {
    minutes: unlessEmpty(given.integers("minutes")),
    hours: unlessEmpty(given.integers("hours")),
    weekDays: unlessEmpty(given.list("weekDays").map((day) => choiceOf("weekDays", day, WEEKDAYS))),
    monthDays: unlessEmpty(given.integers("monthDays")),
    monthlyOccurrences: unlessEmpty(occurrences),
  };
  return Object.values(schedule).some(Boolean) ? schedule : undefined;
}
