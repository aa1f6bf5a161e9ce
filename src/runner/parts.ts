import type { Readable } from "node:stream";
import type { Flows } from "../flow/compiled.ts";
import type { Ending, ExecutionFacts } from "../flow/new-execution.ts";
import type { Surroundings } from "../flow/scope.ts";
import type { LogLine } from "../model/log.ts";
import type { State } from "../model/states.ts";
import type { MaybePromise } from "../model/value.ts";
import type { Host } from "../plugin/ports.ts";
import type { FileStorage } from "../store/files/storage.ts";
import type { Change } from "../store/rules/index.ts";
import type { Store } from "../store/store.ts";

/** What the runner is built from. */
export interface RunnerParts {
  readonly host: Host;
  readonly store: Store;
  readonly flows: Flows;
  readonly storage: FileStorage;
  readonly surroundings: Surroundings;
  readonly triggers: TriggerHooks;
  /** Sees each line as it is logged, before it is stored. */
  readonly onLog?: (line: LogLine, execution: ExecutionFacts) => void;
}

/** The part that triggers play in an execution. The runner knows no more of them than this. */
export interface TriggerHooks {
  beforeTasks(execution: ExecutionFacts): ((signal: AbortSignal) => Promise<void>) | undefined;
  /** May give a change to store with the news that the execution runs, is paused or waits to retry. */
  entering(execution: ExecutionFacts, state: State): Change | undefined;
  /** Gives changes to store together with the end. */
  ending(execution: ExecutionFacts, ending: Ending): MaybePromise<Change[]>;
  /** Called once the end is stored. */
  ended(execution: ExecutionFacts, ending: Ending): void;
  openFile(uri: string, signal: AbortSignal): Promise<{ body: Readable; size: number }>;
}
