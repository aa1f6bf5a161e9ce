import type { FinalState } from "../model/states.ts";
import type { Data } from "../model/value.ts";

/** A request to a trigger's URL whose key has already been checked. */
export interface PushRequest {
  readonly method: string;
  /** Names in lower case. */
  readonly headers: Record<string, string[]>;
  readonly query: Record<string, string[]>;
  /** The exact bytes. Throws a `too-large` error past `maxBytes`, which is the service's limit by default. */
  body(maxBytes?: number): Promise<Buffer>;
  /** Counts what is made from the body, as by inflating it, against the memory for bodies. Throws when that is full. */
  hold(bytes: number): void;
}

export interface PushReply {
  status: number;
  headers?: Record<string, string>;
  /** JSON, unless `headers` says otherwise. */
  body?: string;
}

export interface FinishedExecution {
  id: string;
  state: FinalState;
  outputs: Data | undefined;
}
