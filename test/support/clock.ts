import type { Clock } from "../../src/model/clock.ts";
import { parseDuration } from "../../src/model/duration.ts";

export interface ManualClock extends Clock {
  /** Jumps by milliseconds or an ISO duration, and fires what has become due. */
  advance(by: number | string): void;
  /** Jumps to a time, backwards too. */
  set(time: number | string): void;
}

export function manualClock(start: string = "2030-01-01T08:30:00Z"): ManualClock {
  let now = Date.parse(start);
  const timers = new Set<{ time: number; callback: () => void }>();

  function fireDue() {
    const due = [...timers].filter(({ time }) => time <= now).sort((first, second) => first.time - second.time);
    for (const timer of due) if (timers.delete(timer)) timer.callback();
  }

  const clock: ManualClock = {
    now: () => now,
    at(time, callback) {
      const timer = { time, callback };
      timers.add(timer);
      if (time <= now) setImmediate(fireDue);
      return () => timers.delete(timer);
    },
    advance: (by) => clock.set(now + (typeof by === "number" ? by : (parseDuration(by) ?? Number.NaN))),
    set(time) {
      now = typeof time === "number" ? time : Date.parse(time);
      fireDue();
    },
  };
  return clock;
}
