import type { Clock } from "../../src/model/clock.ts";
import { parseDuration } from "../../src/model/duration.ts";

export interface ManualClock extends Clock {
  /** Jumps by milliseconds or an ISO duration, and fires what has become due. */
  advance(by: number | string): void;
  /** Jumps to a time, backwards too. */
  set(time: number | string): void;
}

interface Timer {
  time: number;
  callback(): void;
  /** It waits for a span of time, and so moves back with the clock. */
  isSpan?: boolean;
}

export function manualClock(start: string = "2030-01-01T08:30:00Z"): ManualClock {
  let now = Date.parse(start);
  const timers = new Set<Timer>();

  function fireDue() {
    const due = [...timers].filter(({ time }) => time <= now).sort((first, second) => first.time - second.time);
    for (const timer of due) if (timers.delete(timer)) timer.callback();
  }

  function add(timer: Timer) {
    timers.add(timer);
    if (timer.time <= now) setImmediate(fireDue);
    return () => timers.delete(timer);
  }

  const clock: ManualClock = {
    now: () => now,
    at: (time, callback) => add({ time, callback }),
    after: (milliseconds, callback) => add({ time: now + milliseconds, callback, isSpan: true }),
    advance: (by) => clock.set(now + (typeof by === "number" ? by : (parseDuration(by) ?? Number.NaN))),
    set(time) {
      const before = now;
      now = typeof time === "number" ? time : Date.parse(time);
      for (const timer of timers) if (timer.isSpan && now < before) timer.time -= before - now;
      fireDue();
    },
  };
  return clock;
}
