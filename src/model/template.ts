import type { LogLine } from "./log.ts";
import type { MaybePromise, Value } from "./value.ts";

/** Where rendered text lands. It decides how each value that is not the author's own is escaped. */
export type Place =
  "text" | "shell" | "python" | "javascript" | "json" | "xml" | "html" | "url" | "form" | "header" | "file-name";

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
  /** Told the text, before escaping, of each value that is printed and is not the author's own. */
  onData?(text: string): void;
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
  /** A `kestra://` URI from which this execution may read the namespace file. */
  fileUri?(path: string): MaybePromise<string>;
  errorLogs?(): MaybePromise<LogLine[]>;
  /** `date` is like 2027-01-06. */
  isPublicHoliday?(date: string, country: string, subDivision?: string): MaybePromise<boolean>;
  http?(request: TemplateRequest): Promise<{ code: number; body: string }>;
}

/** Begins every sealed text. The rest is base64url. */
export const SEALED_PREFIX = "encrypted:v1:";

/** Encrypts one flow's secret values for the store. */
export interface Vault {
  seal(text: string): string;
  /** Text that is not sealed is returned as it is. */
  open(text: string): string;
}

export interface TemplateRequest {
  url: string;
  method: string;
  headers: Record<string, string>;
  contentType: string;
  body: string | undefined;
}
