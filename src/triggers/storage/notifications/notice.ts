import type { Value } from "../../../model/value.ts";
import type { PushReply, PushRequest } from "../../../plugin/push.ts";

/** A prompt to look at one key. Nothing else in a notification is believed. */
export interface Notice {
  kind: "written" | "removed";
  bucket: string;
  /** Every Azure account that the notification names. */
  accounts?: string[];
  key: string;
  /** The key as it would be if the sender had spelled it another way. Finding nothing there is no news. */
  isGuess?: boolean;
}

/** Part of a delivery that prompts no look, and is kept with the reason. */
export interface Aside {
  kind: "aside";
  outcome: "FILTERED" | "INVALID";
  reason: string;
  subject?: string;
  content: Value;
}

export function aside(outcome: Aside["outcome"], reason: string, content: Value = null, subject?: string): Aside {
  return { kind: "aside", outcome, reason, content, subject };
}

/** How one cloud words its notifications. */
export interface NotificationFormat {
  /** The answer to a request that only checks the endpoint; undefined for a delivery. */
  handshake(request: PushRequest, document: Value | undefined): PushReply | undefined;
  /** Never throws: what cannot be understood comes back as an aside. */
  read(document: Value, maxDepth: number): (Notice | Aside)[];
}
