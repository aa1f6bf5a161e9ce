import type { z } from "zod";
import type { Labels } from "../model/execution.ts";
import type { KeyValues } from "../model/key-value.ts";
import type { LogLevel } from "../model/log.ts";
import type { Data, MaybePromise, Value } from "../model/value.ts";
import type { Definition } from "./definition.ts";
import type { History, Host, TaskFiles } from "./ports.ts";

export interface TaskRunInfo {
  readonly namespace: string;
  readonly flowId: string;
  readonly executionId: string;
  readonly taskId: string;
  /** The same on every attempt and after a crash. */
  readonly taskRunId: string;
  /** Counted from 0. */
  readonly attempt: number;
  /** The folder that holds the flow's namespace files. It may not exist. */
  readonly namespaceFolder: string | undefined;
  /** Set inside a WorkingDirectory, whose tasks share it. */
  readonly sharedFolder: string | undefined;
}

/** What tasks and controls are both handed. Its functions may be destructured. */
export interface StepContext<Config> {
  readonly config: Config;
  readonly info: TaskRunInfo;
  readonly host: Host;
  readonly files: TaskFiles;
  /** Aborts on a kill, a lost lease, or a task's timeout. The runner waits for `run` to settle before it retries. */
  readonly signal: AbortSignal;
  /** Secrets are masked, and the log is cut at its limit, by the runner. */
  log(level: LogLevel, message: string): void;
  /**
   * Runs `compute` once for this attempt, and resolves when its result is stored.
   * After a crash the stored result is returned instead.
   */
  once<T extends Value>(name: string, compute: () => MaybePromise<T>): Promise<T>;
  /** Adds labels to the execution, or replaces those of the same name. */
  setLabels(labels: Labels): void;
}

export interface TaskContext<Config> extends StepContext<Config> {
  /** The same news as `signal`, without the cost of making one. */
  onAbort(listener: (reason: Error) => void): void;
  readonly kv: KeyValues;
  readonly history: History;
  /** Marks a wait for its turn, before it has done anything. A node that drains aborts that, and hands the task over. */
  queued<T>(wait: Promise<T>): Promise<T>;
}

export interface TaskDefinition<Schema extends z.ZodObject = z.ZodObject> extends Definition<Schema> {
  kind: "task";
  /** Read as `outputs.<task id>`. */
  output?: z.ZodObject;
  /**
   * True when running it again changes nothing outside and gives the same outputs for the same config.
   * The runner then need not store its result before going on.
   */
  pure?: boolean;
  /** Called once when a service starts, to clear away what a crash left behind. */
  recover?(host: Host): Promise<void>;
  /** Returns the outputs. To fail the attempt, throw; a `TaskError` can carry outputs too. */
  run(context: TaskContext<z.output<Schema>>): MaybePromise<Data | undefined>;
}

export function defineTask<Schema extends z.ZodObject>(
  definition: Omit<TaskDefinition<Schema>, "kind">,
): TaskDefinition<Schema> {
  return { kind: "task", ...definition };
}
