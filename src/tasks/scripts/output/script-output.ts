import { parseJson, toJson } from "../../../model/json.ts";
import { LOG_LEVELS, type LogLevel } from "../../../model/log.ts";
import { describeError } from "../../../model/problem.ts";
import { type Data, isData, type Value } from "../../../model/value.ts";
import type { StepContext } from "../../../plugin/task.ts";
import type { Sinks } from "../process/run-process.ts";
import type { GivenData } from "./given-data.ts";
import { COMMAND_START, LineSplitter } from "./lines.ts";

const MAX_QUOTED_ERROR = 500;
const PYTHON_LEVELS: Record<string, LogLevel> = { WARNING: "WARN", CRITICAL: "ERROR" };

/** Logs what a script prints, and carries out the lines of the form `::{...}::`. */
export class ScriptOutput implements Sinks {
  readonly stdout: LineSplitter;
  readonly stderr: LineSplitter;
  /** The last line on stderr, which most often says why a script failed. */
  lastError = "";
  /** Set when a command was too long to hold, so that outputs are missing. */
  overflowed = false;
  private readonly outputs = new Map<string, Value | undefined>();

  constructor(
    private readonly log: StepContext<unknown>["log"],
    private readonly given: GivenData,
    maxCommandLength: number,
  ) {
    this.stdout = new LineSplitter((line, isWhole) => this.read("INFO", line, isWhole), maxCommandLength);
    this.stderr = new LineSplitter((line, isWhole) => this.read("ERROR", line, isWhole), maxCommandLength);
  }

  get vars(): Data {
    return Object.fromEntries(this.outputs);
  }

  private read(level: LogLevel, line: string, isWhole: boolean): void {
    if (line.startsWith(COMMAND_START)) {
      if (!isWhole) this.overflowed = true;
      else if (line.endsWith("}::") && this.obey(line)) return;
    }
    if (level === "ERROR" && line.trim()) this.lastError = line.length > MAX_QUOTED_ERROR ? "" : line.trim();
    this.log(level, line);
  }

  private obey(line: string): boolean {
    if (this.given.couldHaveWritten(line)) {
      this.log("WARN", "The next line is only logged, since its text comes from data that the script was given.");
      return false;
    }
    let command: Data;
    try {
      command = parseJson(line.slice(2, -2)) as Data;
    } catch (error) {
      this.log("WARN", `The next line is only logged, since it is not valid JSON: ${describeError(error)}`);
      return false;
    }

    if (isData(command.outputs)) {
      for (const [name, value] of Object.entries(command.outputs)) this.outputs.set(name, value);
    }
    for (const { level, message } of entriesOf(command.logs)) {
      this.log(levelOf(level), typeof message === "string" ? message : toJson(message));
    }
    for (const metric of entriesOf(command.metrics)) this.log("DEBUG", `Metric: ${toJson(metric)}`);
    return true;
  }
}

function entriesOf(list: Value | undefined): Data[] {
  return Array.isArray(list) ? list.filter(isData) : [];
}

function levelOf(level: Value | undefined): LogLevel {
  const name = typeof level === "string" ? level.toUpperCase() : "";
  return LOG_LEVELS.find((known) => known === name) ?? PYTHON_LEVELS[name] ?? "INFO";
}
