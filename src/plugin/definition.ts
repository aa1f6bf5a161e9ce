import type { z } from "zod";
import type { Data } from "../model/value.ts";

/** What every task, control, trigger and condition declares. Types, validation and docs all come from it. */
export interface Definition<Schema extends z.ZodObject = z.ZodObject> {
  /** Without the optional `io.kestra.plugin.` prefix, such as `core.log.Log`. */
  type: string;
  summary: string;
  /** Keeps a type of our own off the page that lists what runs from Kestra. */
  notInKestra?: true;
  /** The type's own keys. Any of them may hold a template, which is rendered and then parsed by its schema. */
  config: Schema;
  /** Loaded by a test, and shown on the reference page. */
  examples: Example[];
  /**
   * Rules that span keys, run when the flow loads. A key whose value is a template is undefined in `config`;
   * `given` holds every key as the author wrote it.
   */
  check?(context: CheckContext<z.output<Schema>>): void;
}

export interface Example {
  title: string;
  /** As written in a flow, without `id` and `type`. */
  config: Data;
}

export interface CheckContext<Config> {
  config: Partial<Config>;
  given: Data;
  flow: { namespace: string; id: string };
  report(problem: ConfigProblem): void;
}

export interface ConfigProblem {
  code: string;
  /** From the task or trigger down to the key at fault. */
  path: (string | number)[];
  problem: string;
  fix: string;
  severity?: "error" | "warning";
}
