// How commands show executions and their logs.
import { toJson } from "../model/json.ts";
import type { LogLevel } from "../model/log.ts";
import { TriplineError } from "../model/problem.ts";
import { type State, succeeded } from "../model/states.ts";
import { followLogs } from "../operations/executions/logs.ts";
import { getExecution } from "../operations/executions/read.ts";
import type { ExecutionView, LogEntry, Progress } from "../operations/executions/shapes.ts";
import type { InputOf } from "../operations/operation.ts";
import type { Client } from "./client.ts";
import { type Cell, print, printFields, printJson, printTable, remark, shortTime, show } from "./output.ts";
import { patiently } from "./patience.ts";

export function took({ duration }: Progress): string {
  const seconds = Number(duration.slice("PT".length, -1));
  if (seconds < 1) return `${Math.round(seconds * 1000)}ms`;
  if (seconds < 120) return `${seconds.toFixed(1)}s`;
  return seconds < 7200 ? `${Math.round(seconds / 60)}m` : `${(seconds / 3600).toFixed(1)}h`;
}

const startedBy = (view: ExecutionView): Cell => view.startedBy ?? (view.trigger?.id || view.parentId);
const labelsOf = ({ labels }: ExecutionView): string => labels.map(({ key, value }) => `${key}=${value}`).join(" ");

export const EXECUTION_COLUMNS: Record<string, (view: ExecutionView) => Cell> = {
  ID: ({ id }) => id,
  FLOW: ({ namespace, flowId }) => `${namespace}/${flowId}`,
  STATE: ({ state }) => state.current,
  CREATED: ({ state }) => shortTime(state.startDate),
  TOOK: ({ state }) => took(state),
  BY: startedBy,
  LABELS: labelsOf,
};

export function printExecution(view: ExecutionView): void {
  const { id, namespace, flowId, state, inputs, outputs, taskRunList = [] } = view;
  printFields({
    Execution: id,
    Flow: `${namespace}/${flowId}, revision ${view.flowRevision}`,
    State: state.current,
    Created: shortTime(state.startDate),
    Took: took(state),
    By: startedBy(view),
    Event: view.eventId,
    "Replay of": view.originalId === id ? undefined : view.originalId,
    Labels: labelsOf(view),
    Inputs: inputs && toJson(inputs),
    Outputs: outputs && toJson(outputs),
  });
  if (taskRunList.length === 0) return;
  print();
  printTable(taskRunList, {
    TASK: ({ taskId, value }) => (value === undefined ? taskId : `${taskId} (${value})`),
    STATE: ({ state }) => state.current,
    TOOK: ({ state }) => took(state),
    ATTEMPTS: ({ attemptCount }) => attemptCount,
    ERROR: ({ attempts }) => attempts.at(-1)?.error,
  });
}

/** Later lines of a message are indented, so that data cannot pass for a line of its own. */
export function formatLogLine(timestamp: string, level: LogLevel, source: string | undefined, message: string): string {
  return `${timestamp} ${level.padEnd(5)} ${source ? `${source}: ` : ""}${message.replace(/\r?\n(?!$)/g, "\n    ")}`;
}

export function formatEntry({ timestamp, level, taskId, message }: LogEntry): string {
  return formatLogLine(timestamp, level, taskId, message);
}

export function exitBy(state: State): void {
  if (!succeeded(state)) process.exitCode = 1;
}

/** Prints a log as it grows, through restarts of the service, and gives the execution once it has ended. */
export async function followLog(
  client: Client,
  filter: InputOf<typeof followLogs>,
  printEntry: (entry: LogEntry) => void,
): Promise<ExecutionView> {
  let after: number | undefined;
  const follow = async (): Promise<void> => {
    for await (const { lines, next, ended } of client.follow(followLogs, { ...filter, after })) {
      for (const line of lines) printEntry(line);
      after = next;
      if (ended) return;
    }
    throw new TriplineError("cli.cut-off", {
      kind: "unavailable",
      problem: "The connection closed before the execution ended.",
    });
  };
  await patiently(follow, () => after !== undefined);
  return patiently(() => client.call(getExecution, { id: filter.id }));
}

export const FOLLOW_OPTION = ["-f, --follow", "print its log until it ends, and exit 1 unless it succeeds"] as const;

/** For a command that starts an execution: prints its id, or with `--follow` sees it through. */
export async function showStarted(
  client: Client,
  view: ExecutionView,
  options: { json?: boolean; follow?: boolean },
): Promise<void> {
  if (!options.follow) return show(options, view, ({ id }) => print(id));
  const ended = await followLog(client, { id: view.id }, (entry) =>
    (options.json ? remark : print)(formatEntry(entry)),
  );
  showEnded(ended, options);
}

export function showEnded(view: ExecutionView, options: { json?: boolean }): void {
  if (options.json) printJson(view);
  else print(`Execution ${view.id} ended ${view.state.current} in ${took(view.state)}.`);
  if (!options.json && view.outputs) print(`Outputs: ${toJson(view.outputs)}`);
  exitBy(view.state.current);
}
