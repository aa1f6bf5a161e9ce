import { type Command, Option } from "commander";
import type { InputOf, OutputOf } from "../../operations/operation.ts";
import { getOverview } from "../../operations/overview.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { EXECUTION_COLUMNS } from "../executions.ts";
import { addExamples, flowName } from "../options.ts";
import { print, printFields, printTable, shortTime, show } from "../output.ts";
import { printTriggers } from "../triggers.ts";

interface StatusOptions extends RemoteOptions {
  range: InputOf<typeof getOverview>["range"];
}

export default function status(command: Command): void {
  remote(command)
    .summary("sum up runs, failures, the backlog and what fires next")
    .description(`${getOverview.summary} Exits 1 while a trigger is failing or a flow is broken.`)
    .argument("[flow]", "namespace/flow", flowName)
    .addOption(
      new Option("--range <range>", "how far back")
        .choices(getOverview.input.shape.range.unwrap().options)
        .default("24h"),
    )
    .action(async (name: ReturnType<typeof flowName> | undefined, options: StatusOptions) => {
      const overview = await (await connect(options)).call(getOverview, { ...name, range: options.range });
      show(options, overview, () => printOverview(overview, options));
      if (overview.triggers.FAILING + overview.brokenFlows > 0) process.exitCode = 1;
    });
  addExamples(command, "status", "status shop/orders --range 7d");
}

function describeCounts(counts: Record<string, number>): string {
  const some = Object.entries(counts).filter(([, count]) => count > 0);
  return some.map(([name, count]) => `${count} ${name}`).join(", ") || "none";
}

function printOverview(overview: OutputOf<typeof getOverview>, { range }: StatusOptions): void {
  const { flows, brokenFlows, recentFailures, failingTriggers, nextFirings } = overview;
  printFields({
    Flows: brokenFlows > 0 ? `${flows}, and ${brokenFlows} broken: see \`tripline flows problems\`` : flows,
    Triggers: describeCounts(overview.triggers),
    [`Ended in ${range}`]: describeCounts(overview.totals.counts),
    "Live now": describeCounts(overview.live),
    "Waiting since": shortTime(overview.oldestWaiting),
  });
  const section = (title: string, { length }: unknown[], printRows: () => void): void => {
    if (length === 0) return;
    print(`\n${title}`);
    printRows();
  };
  section("Failing triggers", failingTriggers, () => printTriggers(failingTriggers));
  section("Latest failures", recentFailures, () => printTable(recentFailures, EXECUTION_COLUMNS));
  section("Next to fire", nextFirings, () => printTriggers(nextFirings));
}
