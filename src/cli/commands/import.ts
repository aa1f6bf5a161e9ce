import { type Command, Option } from "commander";
import { importAdf } from "../../importers/adf/import.ts";
import { type CrontabOptions, importCrontab } from "../../importers/crontab/import.ts";
import type { Destination, ImportReport } from "../../importers/write-flows.ts";
import { parseDate } from "../../model/dates.ts";
import { isError } from "../../model/problem.ts";
import { counted } from "../../model/words.ts";
import type { Offline } from "../../operations/offline.ts";
import type { App } from "../app.ts";
import { addExamples } from "../options.ts";
import { print, show } from "../output.ts";
import { formatProblem } from "../problems.ts";

type CommonFlags = Pick<Destination, "out" | "namespace" | "force"> & { json?: boolean };
type AdfFlags = CommonFlags & { cutOver?: string; parameters?: string; synapse?: boolean };
type CrontabFlags = CommonFlags & Partial<Pick<CrontabOptions, "timezone" | "kind">>;

export default function importCommand(command: Command, app: App): void {
  command
    .summary("write flows for Data Factory's triggers or a crontab's jobs")
    .description(
      "Writes a flow for each trigger or job, and lists what it could not carry over. It needs no service. " +
        "Exits 1 if anything was not imported.",
    );

  async function run(flags: CommonFlags, use: (to: Destination, offline: Offline) => ImportReport): Promise<void> {
    await using offline = await app.offline({});
    const report = use({ ...flags, catalogue: offline.catalogue, limits: offline.host.settings }, offline);
    show(flags, report, printReport);
    if (report.problems.some(isError)) process.exitCode = 1;
  }

  addImporter(command, "adf", "triggers of Azure Data Factory or Synapse, bare or in ARM templates", "adf")
    .option("--cut-over <time>", "windows that were due by then count as run; now by default")
    .option("--parameters <file>", "the parameters file of an ARM template")
    .option("--synapse", "the pipelines are in a Synapse workspace")
    .action((paths: string[], flags: AdfFlags) =>
      run(flags, (destination, { host }) => {
        const cutOver = flags.cutOver === undefined ? host.clock.now() : parseDate(flags.cutOver).time;
        return importAdf(paths, { ...flags, ...destination, cutOver });
      }),
    );

  addImporter(command, "crontab", "the jobs of user and system crontabs", "cron")
    .option("--timezone <zone>", "the zone of the machine that cron runs on; this machine's by default")
    .addOption(new Option("--kind <kind>", "a system crontab names a user on each line").choices(["user", "system"]))
    .action((paths: string[], flags: CrontabFlags) => {
      const { kind, timezone = new Intl.DateTimeFormat().resolvedOptions().timeZone } = flags;
      return run(flags, (destination) => importCrontab(paths, { ...destination, kind, timezone }));
    });

  addExamples(command, "import adf factory/trigger --out flows/adf", "import crontab /etc/cron.d --out flows/cron");
}

function addImporter(parent: Command, name: string, description: string, namespace: string): Command {
  return parent
    .command(name)
    .description(description)
    .argument("<path...>", "files, folders to search at any depth, or - for standard input")
    .requiredOption("--out <folder>", "where the flows go")
    .option("--namespace <name>", "the flows' namespace", namespace)
    .option("--force", "replace flow files that are there already")
    .option("--json", "print JSON, for programs");
}

function printReport({ flows, problems, passedOver, needs }: ImportReport): void {
  const errors = problems.filter(isError).length;
  const counts = [counted(errors, "error"), counted(problems.length - errors, "warning")];
  const paragraphs = [
    flows.map(({ file, disabled }) => `Wrote ${file}${disabled ? " (disabled)" : ""}`).join("\n"),
    ...problems.map(formatProblem),
    needs.length > 0 && ["The service needs these variables:", ...needs].join("\n  "),
    passedOver.length > 0 && `Passed over ${counted(passedOver.length, "other file")}. --json lists them.`,
    `Imported ${counted(flows.length, "flow")}: ${counts.join(", ")}.`,
  ];
  print(paragraphs.filter(Boolean).join("\n\n"));
}
