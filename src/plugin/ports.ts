import type { Readable } from "node:stream";
import type { Clock } from "../model/clock.ts";
import type { Mark } from "../model/event.ts";
import type { Limits } from "../model/limits.ts";
import type { Logger, LogLevel } from "../model/log.ts";
import type { State } from "../model/states.ts";

/** The service, as far as tasks and triggers may know it. */
export interface Host {
  readonly clock: Clock;
  readonly logger: Logger;
  readonly settings: HostSettings;
  /**
   * One instance for each `create` function, made on first use and disposed of when the service stops.
   * Connection pools and caches live here rather than in module variables.
   */
  shared<T>(create: (host: Host) => T): T;
}

export interface HostSettings extends Limits {
  /** A folder on this node that outlives a restart. */
  data: string;
  maxScripts: number;
  /** Names of environment variables that scripts inherit. */
  passEnv: string[];
  /** `process` runs every script on this machine, whatever image it names. */
  taskRunner: "auto" | "process";
}

export type FileContent = AsyncIterable<Uint8Array | string> | Uint8Array | string;

export interface StoredFile {
  uri: string;
  size: number;
}

/** The files of one task run. Reading is refused for any URI that its execution has no right to. */
export interface TaskFiles {
  /** Resolves once the file is synced. `name` may hold folders. */
  write(name: string, content: FileContent): Promise<StoredFile>;
  read(uri: string): Promise<Readable>;
  size(uri: string): Promise<number>;
  mayRead(uri: string): boolean;
  /** Removes the files that this task run wrote into one folder. */
  removeFolder(name: string): Promise<void>;
}

/** Files that belong to an event. Make the event's id first, and emit the event under that id. */
export interface EventFiles {
  newEventId(): string;
  /** The URI of a file of this event, whether it is written here or served by the trigger's `openFile`. */
  uri(eventId: string, name: string): string;
  write(eventId: string, name: string, content: FileContent): Promise<StoredFile>;
}

/** What a trigger has remembered about its source. It changes only through `emit`, together with the events. */
export interface Marks {
  get(keys: string[]): Promise<Map<string, string>>;
  /** Up to `limit` marks with `after < key <= through`, ordered by their UTF-8 bytes, past the first `skip`. */
  range(range: { after: string; through?: string; skip?: number; limit: number }): Promise<Mark[]>;
}

/** Times are epoch milliseconds, both included. */
export interface HistoryRange {
  start: number;
  end: number;
  /** With those below it. */
  namespace?: string;
  flowId?: string;
  states?: State[];
}

type PartsOfHistory<T> = Record<"executions" | "logs" | "files", T>;

/** What ended executions have left behind. Each call gives how much it removed. */
export interface History {
  purgeExecutions(range: HistoryRange, wanted: PartsOfHistory<boolean>): Promise<PartsOfHistory<number>>;
  purgeLogs(range: HistoryRange, levels?: LogLevel[]): Promise<number>;
}
