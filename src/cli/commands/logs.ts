import type { Command } from "commander";
import { LOG_LEVELS, type LogLevel } from "../../model/log.ts";
import { getLogs } from "../../operations/executions/logs.ts";
import type { LogEntry } from "../../operations/executions/shapes.ts";
import { connect, type RemoteOptions, remote } from "../client.ts";
import { exitBy, followLog, formatEntry } from "../executions.ts";
import { someOf } from "../history.ts";
import { addExamples } from "../options.ts";
import { print, printJson, show } from "../output.ts";

interface LogOptions extends RemoteOptions {
  level?: LogLevel;
  task?: string;
  search?: string;
  follow?: boolean;
}

export default function logs(command: Command): void {
  remote(command)
    .summary("print an execution's log")
    .description(getLogs.summary)
    .argument("<id>", "the execution")
    .option("--level <level>", "the lowest to print, such as WARN", (text) => someOf(LOG_LEVELS)(text)[0])
    .option("--task <id>", "only this task's lines")
    .option("-q, --search <text>", "only lines with this text")
    .option("-f, --follow", "go on until it ends, and exit 1 unless it succeeds; with --json, one entry to a line")
    .action(printLog);
  addExamples(command, "logs 0mfk3x9q20000a1b2c3d4 --follow", "logs 0mfk3x9q20000a1b2c3d4 --level ERROR --task load");
}

async function printLog(id: string, options: LogOptions): Promise<void> {
  const client = await connect(options);
  const filter = { id, minLevel: options.level, taskId: options.task, q: options.search };
  const printEntry = (entry: LogEntry): void => (options.json ? printJson(entry) : print(formatEntry(entry)));
  if (options.follow) exitBy((await followLog(client, filter, printEntry)).state.current);
  else show(options, await client.call(getLogs, filter), (entries) => entries.forEach(printEntry));
}
