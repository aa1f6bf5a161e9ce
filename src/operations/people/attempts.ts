import type { Clock } from "../../model/clock.ts";
import { TriplineError } from "../../model/problem.ts";

const WINDOW_MS = 60_000;

/** Guesses allowed in a minute. An address has fewer at a name than all together, so one guesser locks nobody out. */
const LIMITS = { nameFromAddress: 5, name: 20, address: 30, all: 200 };

/** Limits guesses at passwords. Each node counts its own. */
export class Attempts {
  private counts = new Map<string, number>();
  private since = -Infinity;

  constructor(private readonly clock: Clock) {}

  /** Counts a guess before it is checked, so that many at once gain nothing. The result takes it back, if it was right. */
  take(name: string, address: string): () => void {
    const now = this.clock.now();
    if (Math.abs(now - this.since) >= WINDOW_MS) {
      this.counts = new Map();
      this.since = now;
    }
    const { counts } = this;
    const limits = Object.entries({
      [`both ${address} ${name}`]: LIMITS.nameFromAddress,
      [`name ${name}`]: LIMITS.name,
      [`address ${address}`]: LIMITS.address,
      all: LIMITS.all,
    });
    if (limits.some(([key, limit]) => (counts.get(key) ?? 0) >= limit)) {
      const problem = "There have been too many attempts to sign in.";
      throw new TriplineError("access.too-many-attempts", { kind: "too-many", problem, fix: "Wait a minute." });
    }
    const add = (step: number): void => {
      for (const [key] of limits) counts.set(key, (counts.get(key) ?? 0) + step);
    };
    add(1);
    return () => add(-1);
  }
}
