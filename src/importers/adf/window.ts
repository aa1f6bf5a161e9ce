import { Duration } from "luxon";
import { DAY, HOUR, MINUTE, SECOND } from "../../calendar/timeline.ts";
import { UTC } from "../../calendar/zone.ts";
import { parseDate } from "../../model/dates.ts";
import type { Data } from "../../model/value.ts";
import { idFrom } from "../draft.ts";
import { type Fields, misread, missing } from "./fields.ts";
import { type KindContext, type TriggerKind, unlessEmpty } from "./kind.ts";
import { single } from "./terms.ts";

const TRIGGER_ID = "window";
const TIMESPAN = /^(-)?(?:(\d{1,6})\.)?(\d\d?):(\d\d):(\d\d(?:\.\d+)?)$/;
const SIZES = { Minute: "PT#M", Hour: "PT#H", Month: "P#M" };

export const windowTrigger: TriggerKind = {
  variables: {
    "trigger().outputs.windowstarttime": single("trigger.windowStart"),
    "trigger().outputs.windowendtime": single("trigger.windowEnd"),
    "trigger().scheduledtime": single("trigger.windowEnd"),
  },

  convert(given, context) {
    const frequency = given.choice("frequency", ["Minute", "Hour", "Month"]) ?? missing("frequency");
    const start = instant(given, "startTime") ?? missing("startTime");
    const end = instant(given, "endTime");
    const delay = timespan(given, "delay") ?? 0;
    // A window that has ended but is still within its delay has not been run by Data Factory.
    const doneUntil = Math.floor((context.cutOver - delay) / SECOND) * SECOND;
    if (end !== undefined && end <= doneUntil) {
      context.draft.warn("import.ended", `It ended at ${UTC.format(end)}, so it has no window left to run.`);
    }
    const firstLive = Math.max(start, doneUntil);
    const dependsOn = unlessEmpty(given.children("dependsOn").map((entry) => dependency(entry, firstLive, context)));
    return {
      id: TRIGGER_ID,
      type: "core.trigger.TumblingWindow",
      size: SIZES[frequency].replace("#", String(given.integer("interval") ?? missing("interval"))),
      startTime: UTC.format(start),
      endTime: end === undefined ? undefined : UTC.format(end),
      doneUntil: doneUntil > start ? UTC.format(doneUntil) : undefined,
      delay: isoDuration(delay),
      maxConcurrency: given.integer("maxConcurrency"),
      retry: retryOf(given.child("retryPolicy")),
      dependsOn,
      dependencyTimeout: dependsOn && "P7D",
    };
  },
};

function retryOf(policy: Fields): Data | undefined {
  const count = policy.integer("count");
  if (!count) return undefined;
  return { type: "constant", interval: `PT${policy.integer("intervalInSeconds") ?? 30}S`, maxAttempts: count + 1 };
}

function dependency(entry: Fields, firstLive: number, { draft, triggerNamed }: KindContext): Data {
  const offset = timespan(entry, "offset");
  const size = timespan(entry, "size");
  if (size === 0) draft.warn("import.zero-size", "A dependency has a size of zero. The window's own size is used.");
  const range = { offset: isoDuration(offset), size: isoDuration(size) };
  if (/^self/i.test(entry.text("type") ?? "")) return { self: true, ...range };

  const name = entry.child("referenceTrigger").required("referenceName");
  const upstream = triggerNamed(name);
  const upstreamStart = upstream && instant(upstream, "startTime");
  if (upstreamStart !== undefined && firstLive + (offset ?? 0) < upstreamStart) {
    draft.warn(
      "import.before-upstream",
      `Its first windows depend on a time before "${name}" starts. That counts as met.`,
    );
  }
  return { flowId: idFrom(name), triggerId: TRIGGER_ID, ...range };
}

function instant(given: Fields, key: string): number | undefined {
  const text = given.text(key);
  return text === undefined ? undefined : parseDate(text).time;
}

function timespan(given: Fields, key: string): number | undefined {
  const text = given.text(key);
  if (text === undefined) return undefined;
  const [, minus, days = 0, hours, minutes, seconds] = TIMESPAN.exec(text) ?? [];
  if (hours === undefined) throw misread(key, text, "a timespan such as 00:10:00 or -1.00:00:00");
  const length = Number(days) * DAY + Number(hours) * HOUR + Number(minutes) * MINUTE + Number(seconds) * SECOND;
  return Math.round(minus ? -length : length);
}

/** Zero is left out, as it is the default everywhere. */
function isoDuration(milliseconds: number | undefined): string | undefined {
  if (!milliseconds) return undefined;
  const length = Duration.fromMillis(Math.abs(milliseconds), { locale: "en" });
  return (milliseconds < 0 ? "-" : "") + length.shiftTo("days", "hours", "minutes", "seconds").toISO();
}
