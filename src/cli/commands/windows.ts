import type { Command } from "commander";
import { triggerPath } from "../../operations/fields.ts";
import type { TriggerName } from "../../operations/time/series.ts";
import { type WindowView, windowView } from "../../operations/time/window-view.ts";
import { cancelWindows, listWindows, rerunWindows } from "../../operations/time/windows.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { someOf } from "../history.ts";
import { addExamples, triggerName, wholeNumber } from "../options.ts";
import { print, printTable, remark, show } from "../output.ts";

interface ListOptions extends RemoteOptions {
  start?: string;
  end?: string;
  state?: WindowView["state"][];
  limit: number;
  oldest?: boolean;
}

export default function windows(command: Command): void {
  command.summary("list, rerun or cancel a trigger's windows");

  remote(command.command("list", { isDefault: true }))
    .description("Lists windows, newest first, each with its state, its due time and the window that it waits for.")
    .argument("<trigger>", "namespace/flow/trigger", triggerName)
    .option("--start <time>", "only windows that start then or later")
    .option("--end <time>", "only windows that start by then")
    .option("--state <states>", "such as WAITING,FAILED", someOf(windowView.shape.state.options))
    .option("--limit <number>", "how many to show", wholeNumber, 50)
    .option("--oldest", "oldest first")
    .action(list);

  for (const [verb, operation, done] of [
    ["rerun", rerunWindows, "set to run again"],
    ["cancel", cancelWindows, "cancelled"],
  ] as const) {
    remote(command.command(verb))
      .description(operation.summary)
      .argument("<trigger>", "namespace/flow/trigger", triggerName)
      .argument("<start>", "a window's start, or any time in it; a bare date is all that start that day")
      .argument("[end]", "makes it every window that starts from <start> to this")
      .action(async (trigger: TriggerName, start: string, end: string | undefined, options: RemoteOptions) => {
        const result = await (await connect(options)).call(operation, { ...trigger, start, end });
        show(options, result, ({ count }) => print(`${count} ${count === 1 ? "window" : "windows"} ${done}.`));
      });
  }

  addExamples(
    command,
    "windows shop/daily_totals/day --state WAITING",
    'windows rerun shop/load_orders/hourly "2027-03-01 03:00"',
    "windows cancel shop/load_orders/hourly 2026-01-01 2026-12-31  # drops a backlog",
  );
}

async function list(trigger: TriggerName, options: ListOptions): Promise<void> {
  const { start, end, state, limit: size, oldest } = options;
  const order = oldest ? "OLDEST_FIRST" : "NEWEST_FIRST";
  const found = await (await connect(options)).call(listWindows, { ...trigger, start, end, state, size, order });

  show(options, found, ({ results, total }) => {
    printTable(results, {
      START: (window) => window.windowStart,
      END: (window) => window.windowEnd,
      STATE: (window) => window.state,
      DUE: (window) => window.due,
      EXECUTION: (window) => window.executionId,
      NOTE: noteOn,
    });
    if (total > results.length) remark(`${results.length} of ${total}. See others with --start, --end or --limit.`);
  });
}

function noteOn({ waitsFor, retryAt, reason }: WindowView): string {
  const notes = [reason, retryAt && `It is retried at ${retryAt}.`];
  if (waitsFor) {
    const { windowStart, state = "past that trigger's end" } = waitsFor;
    notes.push(`Waits for ${triggerPath(waitsFor)} ${windowStart} (${state}).`);
  }
  return notes.filter(Boolean).join(" ");
}
