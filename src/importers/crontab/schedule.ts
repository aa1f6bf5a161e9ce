import { CronExpressionParser } from "cron-parser";
import { parseCron } from "../../calendar/cron.ts";
import type { Data } from "../../model/value.ts";
import { badLine } from "./lines.ts";

const WEEKDAYS = ["SUNDAY", "MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY"];

/** The keys of a Schedule trigger that fires when cron would. */
export function scheduleKeys(written: string): Data {
  if (/^@reboot$/i.test(written)) {
    throw badLine("@reboot is no time of day, and is not imported.", "Leave it to cron, or make it a systemd unit.");
  }
  if (written.includes("~")) throw badLine("A time with ~ is drawn by chance.", "Choose one, and write that.");
  // Cron reads only the first three letters of a day's or a month's name.
  const text = written.startsWith("@") ? written : written.replace(/([a-z]{3})[a-z]+/gi, "$1");
  const fields = text.toLowerCase().split(/\s+/);
  const cron = fields.join(" ");
  const { expression } = parseCron(cron);

  // Either of day and weekday may match, but in cron both must when one begins with a star, such as `*/2`.
  const [, , day = "*", , weekday = "*"] = fields;
  const needsBoth = day !== "*" && weekday !== "*" && (day.startsWith("*") || weekday.startsWith("*"));
  if (!needsBoth) return { cron };
  const numbers = CronExpressionParser.parse(expression).fields.dayOfWeek.values;
  const names = new Set(numbers.map((number) => `'${WEEKDAYS[Number(number) % 7]}'`));
  return {
    cron: [...fields.slice(0, 4), "*"].join(" "),
    when: `{{ dayOfWeek(trigger.date) in [${[...names].join(", ")}] }}`,
  };
}
