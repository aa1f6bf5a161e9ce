import { setTimeout as pause } from "node:timers/promises";
import { TriplineError } from "../model/problem.ts";

const SHORTEST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 3000;
/** A follower takes about this share of the service's time, however large what it follows is. */
const SHARE_OF_TIME = 1 / 20;

/** Paces a follower's looks at the store. Looking there, and not at this node's memory, is what works on any node. */
export async function* looks(signal: AbortSignal): AsyncGenerator<void> {
  while (!signal.aborted) {
    const began = performance.now();
    yield;
    const fair = (performance.now() - began) / SHARE_OF_TIME;
    await pause(Math.min(LONGEST_PAUSE_MS, Math.max(SHORTEST_PAUSE_MS, fair)), undefined, { signal }).catch(() => {});
  }
  throw new TriplineError("follow.interrupted", {
    kind: "unavailable",
    problem: "The service is stopping.",
    fix: "Ask again.",
  });
}
