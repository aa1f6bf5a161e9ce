import type { Daemon } from "../../support/servers/daemon.ts";
import type { FaultProxy } from "../../support/servers/fault-proxy.ts";
import type { Ledger } from "./ledger.ts";

/** Something that events come from. Each has a flow of its own, under its name. */
export interface Source {
  name: string;
  flow: {
    trigger: object;
    /** Templates for the event's name and its text. */
    event: string;
    text: string;
    /** An expression for whether the event skips the first call. A million events could not afford it. */
    isBrief?: string;
    /** Tasks between the two calls, and the template for the text as they leave it. */
    between?: object[];
    lastText?: string;
    concurrency?: object;
  };
  /** The name of an event that was left out, from its stored variables. */
  nameOf?(variables: any): string;
  /** Its part of the run's events, and how to send so many more. The clock needs no sender. */
  sender?: { weight: number; send(count: number): void };
  server?: Daemon;
  /** The service's way to the server. The sender goes round it. */
  link?: FaultProxy;
  /** Drops the sender's own connections. */
  hangUp?(): void;
}

export interface SourceContext {
  ledger: Ledger;
  cleanup: AsyncDisposableStack;
  nodeUrls: string[];
}
