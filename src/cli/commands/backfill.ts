import { setTimeout as pause } from "node:timers/promises";
import type { Command } from "commander";
import { triggerPath } from "../../operations/fields.ts";
import type { OutputOf } from "../../operations/operation.ts";
import {
  type BackfillView,
  cancelBackfill,
  listBackfills,
  pauseBackfill,
  resumeBackfill,
  startBackfill,
} from "../../operations/time/backfill.ts";
import type { TriggerName } from "../../operations/time/series.ts";
import { type Client, connect, type RemoteOptions, remote } from "../client.ts";
import { addExamples, pairs, triggerName, wholeNumber } from "../options.ts";
import { print, printTable, remark, show } from "../output.ts";
import { POLL_MS, patiently } from "../patience.ts";
import { ProgressBar } from "../progress-bar.ts";

const MOST_SLOTS_SHOWN = 50;

interface StartOptions extends RemoteOptions {
  start: string;
  end?: string;
  concurrency?: number;
  rerun?: boolean;
  downstream?: boolean;
  dryRun?: boolean;
  detach?: boolean;
  input?: [string, string][];
  label?: [string, string][];
}

type Outcome = OutputOf<typeof startBackfill>;

export default function backfill(command: Command): void {
  command.summary("run past times or windows");
  const subcommand = (name: string, description: string): Command =>
    remote(command.command(name, { isDefault: name === "start" }))
      .description(description)
      .argument("<trigger>", "namespace/flow/trigger", triggerName);

  subcommand("start", `${startBackfill.summary} Follows it to its end, and exits 1 unless all succeed.`)
    .requiredOption("--start <time>", "the first time or window start; in the trigger's zone without an offset")
    .option("--end <time>", "the last, included; a bare date is its whole day (default: now)")
    .option("--concurrency <number>", "how many run at once (default: 1)", wholeNumber)
    .option("--rerun", "also run those that have succeeded")
    .option("--downstream", "also rerun the windows that depend on these")
    .option("--dry-run", "only count and list")
    .option("--input <name=value>", "in place of the trigger's; may be repeated", pairs)
    .option("--label <name=value>", "added to each execution; may be repeated", pairs)
    .option("--detach", "do not wait; --json does not either")
    .action(start);

  subcommand("status", listBackfills.summary).action(async (trigger: TriggerName, options: RemoteOptions) => {
    show(options, await (await connect(options)).call(listBackfills, trigger), printBackfills);
  });

  for (const [verb, operation] of Object.entries({
    pause: pauseBackfill,
    resume: resumeBackfill,
    cancel: cancelBackfill,
  })) {
    subcommand(verb, operation.summary)
      .argument("[id]", "all that are under way by default")
      .action(async (trigger: TriggerName, backfillId: string | undefined, options: RemoteOptions) => {
        show(options, await (await connect(options)).call(operation, { ...trigger, backfillId }), printBackfills);
      });
  }

  addExamples(
    command,
    "backfill shop/load_orders/hourly --start 2027-01-01 --end 2027-02-28 --dry-run",
    "backfill shop/load_orders/hourly --start 2027-01-01 --rerun --downstream --concurrency 8",
    "backfill pause shop/load_orders/hourly",
  );
}

async function start(trigger: TriggerName, options: StartOptions): Promise<void> {
  const { start, end, concurrency, rerun, downstream, dryRun, input, label } = options;
  const client = await connect(options);
  const extras = { inputs: input && Object.fromEntries(input), labels: label && Object.fromEntries(label) };
  const outcome = await client.call(startBackfill, {
    ...trigger,
    start,
    end,
    concurrency,
    rerun,
    downstream,
    dryRun,
    ...extras,
  });
  show(options, outcome, printOutcome);
  if (options.json || options.detach || outcome.id === undefined) return;

  remark("Ctrl-C stops watching. The backfill goes on.");
  const ended = await watch(client, [outcome, ...outcome.downstream]);
  const failed = sum(ended, "failed");
  const cancelled = ended.some(({ status }) => status === "CANCELLED");
  print(`${cancelled ? "Cancelled" : "Finished"}: ${sum(ended, "done")} done, ${failed} of them failed.`);
  if (cancelled || failed > 0) process.exitCode = 1;
}

async function watch(client: Client, started: (TriggerName & { id?: string })[]): Promise<BackfillView[]> {
  const bar = new ProgressBar();
  try {
    for (;;) {
      const views = await patiently(() => progressOf(client, started));
      bar.update(sum(views, "done"), sum(views, "total"), noteOn(views));
      if (views.every(({ endedAt }) => endedAt !== undefined)) return views;
      await pause(POLL_MS);
    }
  } finally {
    bar.close();
  }
}

async function progressOf(client: Client, started: (TriggerName & { id?: string })[]): Promise<BackfillView[]> {
  const views = started.map(async ({ namespace, flowId, triggerId, id }) => {
    const { results } = await client.call(listBackfills, { namespace, flowId, triggerId });
    return results.filter((view) => view.id === id);
  });
  return (await Promise.all(views)).flat();
}

function sum(views: BackfillView[], key: "done" | "total" | "failed" | "waiting"): number {
  return views.reduce((total, view) => total + view[key], 0);
}

function noteOn(views: BackfillView[]): string {
  const counts = (["failed", "waiting"] as const).map((key) => sum(views, key) > 0 && `${sum(views, key)} ${key}`);
  const isHalted = views.some(({ status, stalled }) => status === "PAUSED" || stalled);
  return [...counts, isHalted && "paused"].filter(Boolean).join(", ");
}

function printOutcome({ message, id, slots = [], count, downstream }: Outcome): void {
  print(id ? `Backfill ${id}: ${message}` : message);
  for (const each of downstream) print(`Downstream: ${each.count} of ${triggerPath(each)}.`);
  if (slots.length === 0) return;
  printTable(slots.slice(0, MOST_SLOTS_SHOWN), {
    "WINDOW START": (slot) => slot.windowStart,
    "WINDOW END": (slot) => slot.windowEnd,
    DUE: (slot) => slot.date,
  });
  if (count > MOST_SLOTS_SHOWN) remark(`And ${count - MOST_SLOTS_SHOWN} more. --json lists up to 10,000.`);
}

function printBackfills({ results }: { results: BackfillView[] }): void {
  printTable(results, {
    ID: (view) => view.id,
    STATUS: (view) => view.status,
    START: (view) => view.start,
    END: (view) => view.end,
    DONE: ({ done, total }) => `${done}/${total}`,
    FAILED: (view) => view.failed,
    RUNNING: (view) => view.running,
    WAITING: (view) => view.waiting,
    NOTE: (view) => view.stalled,
  });
}
