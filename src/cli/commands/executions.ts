import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import type { Command } from "commander";
import { STATES, type State } from "../../model/states.ts";
import { killExecution, replayExecution, restartOne } from "../../operations/executions/actions.ts";
import { killMany, replayMany, restartMany } from "../../operations/executions/bulk.ts";
import { pauseExecution, unqueueExecution } from "../../operations/executions/overrides.ts";
import { downloadFile, getExecution } from "../../operations/executions/read.ts";
import { getResumeForm, resumeExecution, resumeMany } from "../../operations/executions/resume.ts";
import { searchExecutions } from "../../operations/executions/search.ts";
import type { ExecutionView } from "../../operations/executions/shapes.ts";
import { startExecution } from "../../operations/executions/start.ts";
import { getFlow } from "../../operations/flows/read.ts";
import type { InputOf } from "../../operations/operation.ts";
import { type Client, connect, type RemoteOptions, remote } from "../client.ts";
import { EXECUTION_COLUMNS, exitBy, FOLLOW_OPTION, followLog, printExecution, showStarted } from "../executions.ts";
import {
  addHistoryFilter,
  addListOptions,
  type HistoryOptions,
  historyFilterOf,
  type ListOptions,
  listHistory,
  remarkOnTextSearch,
  someOf,
} from "../history.ts";
import { INPUT_OPTION, readInputs } from "../inputs.ts";
import { addExamples, flowName, pairs, wholeNumber } from "../options.ts";
import { print, remark, show } from "../output.ts";

interface FilterOptions extends HistoryOptions {
  state?: State[];
  label?: [string, string][];
}

interface StartOptions extends RemoteOptions {
  input?: [string, string][];
  label?: [string, string][];
  revision?: number;
  at?: string;
  idempotencyKey?: string;
  follow?: boolean;
}

interface ActOptions extends FilterOptions {
  input?: [string, string][];
  all?: boolean;
  dryRun?: boolean;
  follow?: boolean;
  revision?: number | "latest";
}

const withColons = (labels?: [string, string][]): string[] | undefined => labels?.map((label) => label.join(":"));

function addFilter(command: Command): Command {
  return addHistoryFilter(command)
    .option("--state <states>", "such as FAILED,KILLED", someOf(STATES))
    .option("--label <name=value>", "with this label; may be repeated", pairs);
}

function filterOf(options: FilterOptions): InputOf<typeof killMany> {
  return { ...historyFilterOf(options), state: options.state, labels: withColons(options.label) };
}

export default function executions(command: Command): void {
  command.summary("list, start, kill, pause, resume, restart and replay executions");

  addListOptions(addFilter(remote(command.command("list", { isDefault: true }))))
    .description(searchExecutions.summary)
    .action(list);

  remote(command.command("get"))
    .description(getExecution.summary)
    .argument("<id>")
    .option("-f, --follow", "wait until it has ended, and exit 1 unless it succeeded")
    .action(get);

  remote(command.command("start"))
    .description(`${startExecution.summary} Prints the execution's id.`)
    .argument("<flow>", "namespace/flow", flowName)
    .option(...INPUT_OPTION, pairs)
    .option("--label <name=value>", "may be repeated", pairs)
    .option("--revision <number>", "the current one by default", wholeNumber)
    .option("--at <time>", "put the start off until then")
    .option("--idempotency-key <key>", "a repeat with the same key starts nothing")
    .option(...FOLLOW_OPTION)
    .action(start);

  addAction(command, "kill", killExecution.summary, killMany, async (client, id) => {
    await client.call(killExecution, { id });
    return client.call(getExecution, { id });
  });
  addAction(command, "restart", restartOne.summary, restartMany, (client, id, { revision }) =>
    client.call(restartOne, { id, revision }),
  ).option("--revision <number|latest>", "go on with this revision of the flow", (text) =>
    text === "latest" ? text : wholeNumber(text),
  );
  addAction(command, "replay", replayExecution.summary, replayMany, (client, id) =>
    client.call(replayExecution, { id }),
  );

  addAction(command, "resume", resumeExecution.summary, resumeMany, resume).option(...INPUT_OPTION, pairs);

  for (const [name, operation] of Object.entries({ pause: pauseExecution, unqueue: unqueueExecution })) {
    remote(command.command(name))
      .description(operation.summary)
      .argument("<id>")
      .action(async (id: string, options: RemoteOptions) => {
        const client = await connect(options);
        await client.call(operation, { id });
        await showStarted(client, await client.call(getExecution, { id }), options);
      });
  }

  remote(command.command("file"))
    .description(downloadFile.summary)
    .argument("<id>")
    .argument("<uri>", "kestra://...")
    .option("-o, --output <file>", "where to save it, or - for standard output", "-")
    .action(download);

  addExamples(
    command,
    "executions --flow shop/orders --state FAILED --since 12h",
    "executions start shop/orders --input day=2027-01-02 --follow",
    "executions restart --flow shop/orders --since 2027-01-02 --revision latest --dry-run",
    "executions kill 0mfk3x9q20000a1b2c3d4",
  );
}

async function list(options: FilterOptions & ListOptions): Promise<void> {
  const client = await connect(options);
  const brief = !options.json || options.follow;
  await listHistory(
    {
      ask: (page) => client.call(searchExecutions, { ...filterOf(options), ...page, brief }),
      columns: EXECUTION_COLUMNS,
      statusOf: ({ state }) => state.current,
      whenEmpty: "No executions. `tripline events` shows what became of each event.",
    },
    options,
  );
}

async function get(id: string, options: RemoteOptions & { follow?: boolean }): Promise<void> {
  const client = await connect(options);
  const view = options.follow
    ? await followLog(client, { id, minLevel: "ERROR" }, () => {})
    : await client.call(getExecution, { id });
  show(options, view, printExecution);
  if (options.follow) exitBy(view.state.current);
}

async function start(name: ReturnType<typeof flowName>, options: StartOptions): Promise<void> {
  const { revision, idempotencyKey } = options;
  const client = await connect(options);
  const declared = options.input ? (await client.call(getFlow, { ...name, revision })).inputs : [];
  const inputs = await readInputs(declared, options.input);
  const run = {
    ...name,
    inputs,
    labels: withColons(options.label),
    revision,
    scheduleDate: options.at,
    idempotencyKey,
  };
  await showStarted(client, await client.call(startExecution, run), options);
}

async function resume(client: Client, id: string, options: ActOptions): Promise<ExecutionView> {
  const { taskRunId, inputs: declared } = await client.call(getResumeForm, { id });
  await client.call(resumeExecution, { id, taskRunId, inputs: await readInputs(declared, options.input) });
  return client.call(getExecution, { id });
}

/** A subcommand that acts on one execution, on several, or on all that match a filter. */
function addAction(
  parent: Command,
  name: string,
  description: string,
  many: typeof killMany | typeof restartMany | typeof replayMany | typeof resumeMany,
  one: (client: Client, id: string, options: ActOptions) => Promise<ExecutionView>,
): Command {
  return addFilter(remote(parent.command(name)))
    .description(`${description} Takes ids, or a filter.`)
    .argument("[ids...]")
    .option("--all", "act with no filter")
    .option("--dry-run", "only count")
    .option(...FOLLOW_OPTION)
    .action(async (ids: string[], options: ActOptions, command: Command) => {
      const client = await connect(options);
      const filter = filterOf(options);
      const [id] = ids;
      const isOne =
        id && ids.length === 1 && !options.dryRun && Object.values(filter).every((value) => value === undefined);
      if (isOne) return showStarted(client, await one(client, id, options), options);
      if (options.follow || options.input) command.error("--follow and --input need exactly one id.");

      const { all, dryRun, revision } = options;
      const result = await client.call(many, { ...filter, ids: id ? ids : undefined, all, dryRun, revision });
      show(options, result, ({ matched, count, since, refused }) => {
        remarkOnTextSearch(since);
        for (const { message } of refused) remark(message);
        print(dryRun ? `${matched} would be affected.` : `${count} of ${matched} done.`);
      });
      if (result.refused.length > 0) process.exitCode = 1;
    });
}

async function download(
  id: string,
  path: string,
  options: RemoteOptions & { output: string },
  command: Command,
): Promise<void> {
  const toStandardOutput = options.output === "-";
  // Its bytes could act on the terminal.
  if (toStandardOutput && process.stdout.isTTY) command.error("Name a file with --output, or pipe it.");
  const body = await (await connect(options)).download(downloadFile, { id, path });
  if (toStandardOutput) await pipeline(body, process.stdout, { end: false });
  else await pipeline(body, createWriteStream(options.output));
}
