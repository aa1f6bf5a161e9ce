import type { Command } from "commander";
import { type Forecast, forecastFile, MOST_FIRINGS } from "../../operations/time/next.ts";
import type { App, Flags } from "../app.ts";
import { addExamples, addSettings, wholeNumber } from "../options.ts";
import { print, printJson, printTable } from "../output.ts";

interface Options extends Flags {
  trigger?: string;
  after?: string;
  count: number;
  json?: boolean;
}

export default function next(command: Command, app: App): void {
  command
    .summary("say when a flow will run")
    .description("Says each schedule of a flow in words, and lists its coming firings. It needs no service.")
    .argument("<file>", "a flow")
    .option("--trigger <id>", "only this trigger")
    .option("--after <time>", "in place of the present; in the trigger's zone unless it has an offset")
    .option("--count <number>", `how many firings, up to ${MOST_FIRINGS}`, wholeNumber, 5)
    .option("--json", "print an array of {date}, with windowStart and windowEnd for windows")
    .action(async (file: string, options: Options) => {
      if (options.count > MOST_FIRINGS) command.error(`--count may be at most ${MOST_FIRINGS}.`);
      await using offline = await app.offline(options);
      const forecasts = await forecastFile(offline, file, options);
      if (options.json) printJson(inOneList(forecasts).slice(0, options.count));
      else forecasts.forEach(printForecast);
    });
  addSettings(command, app, ["secretsDir", "plugin"]);
  addExamples(command, "next flows/report.yaml", 'next flows/report.yaml --after "2027-03-27 12:00" --count 3');
}

function inOneList(forecasts: Forecast[]): Forecast["firings"] {
  const named = forecasts.flatMap(({ triggerId, firings }) =>
    firings.map((firing) => (forecasts.length > 1 ? { ...firing, triggerId } : firing)),
  );
  return named.sort((first, second) => Date.parse(first.date) - Date.parse(second.date));
}

function printForecast({ triggerId, inWords, timezone, firings }: Forecast, position: number): void {
  if (position > 0) print();
  print(`${triggerId}: ${inWords} (${timezone})`);
  printTable(
    firings,
    {
      DAY: ({ date }) => new Date(date.slice(0, 10)).toLocaleDateString("en", { weekday: "long", timeZone: "UTC" }),
      DUE: ({ date }) => date,
      "WINDOW START": ({ windowStart }) => windowStart,
      "WINDOW END": ({ windowEnd }) => windowEnd,
    },
    "It will not fire: it has ended, or its conditions do not hold in the years to come.",
  );
}
