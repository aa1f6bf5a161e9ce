import type { LogLine } from "./log.ts";
import type { MaybePromise, Value } from "./value.ts";

/** Where rendered text lands. It decides how each value that is not the author's own is escaped. */
export type Place = "text" | "shell" | "python" | "javascript" | "json" | "url" | "header" | "file-name";

/** Shell source whose values travel apart from it, as environment variables that the source refers to. */
export interface ShellText {
  source: string;
  variables: Record<string, string>;
}

/** What a template can see and do while it renders. */
export interface Scope {
  /** A top-level name such as `trigger` or `outputs`; undefined when there is none. */
  get(name: string): Value | undefined;
  readonly functions: ScopeFunctions;
}

/** The doors to the outside that template functions use. One that is absent is not available in that place. */
export interface ScopeFunctions {
  now(): number;
  secret(name: string): string;
  readonly vault?: Vault;
  /** Masks this text in all that the execution logs from now on. */
  hide?(secret: string): void;
  /** Undefined when the key is missing. */
  kv?(key: string, namespace: string | undefined): Promise<Value | undefined>;
  /** The text of a `kestra://` file that this execution may read, or of a namespace file. */
  readFile?(path: string): Promise<string>;
  /** Undefined when there is no such file. */
  fileSize?(path: string): Promise<number | undefined>;
  errorLogs?(): MaybePromise<LogLine[]>;
}

/** Encrypts one flow's SECRET inputs and outputs for the store. */
export interface Vault {
  seal(text: string): string;
  /** Text that is not sealed is returned as it is. */
  open(text: string): string;
}
