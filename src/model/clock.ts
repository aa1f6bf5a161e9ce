/** The only source of time, so that tests can move it. Times are epoch milliseconds. */
export interface Clock {
  now(): number;
  /** Calls back once `now()` has reached `time`, however far away that is. Returns a function that cancels. */
  at(time: number, callback: () => void): () => void;
  /** Likewise once so long has passed. If the clock is set back meanwhile, that makes the wait no longer. */
  after(milliseconds: number, callback: () => void): () => void;
}

// Node's timers overflow past 24 days and do not notice the wall clock stepping, so a long wait is made of short ones.
const LONGEST_TIMER_MS = 5000;

function whenReached(now: () => number, time: number, callback: () => void): () => void {
  const arm = (): NodeJS.Timeout => setTimeout(check, Math.max(0, Math.min(time - now(), LONGEST_TIMER_MS)));
  const check = (): void => {
    if (now() >= time) callback();
    else timer = arm();
  };
  let timer = arm();
  return () => clearTimeout(timer);
}

const steadyNow = (): number => performance.now();

export function clockReading(now: () => number): Clock {
  return {
    now,
    at: (time, callback) => whenReached(now, time, callback),
    after: (milliseconds, callback) => whenReached(steadyNow, steadyNow() + milliseconds, callback),
  };
}

export const systemClock: Clock = clockReading(() => Date.now());

/** Resolves after `milliseconds`, or as soon as the signal aborts. */
export function sleep(clock: Clock, milliseconds: number, signal?: AbortSignal): Promise<void> {
  if (signal?.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const wake = (): void => {
      cancel();
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const cancel = clock.after(milliseconds, wake);
    signal?.addEventListener("abort", wake);
  });
}
