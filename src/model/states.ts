export const LIVE_STATES = ["CREATED", "QUEUED", "RUNNING", "PAUSED", "RESTARTED", "RETRYING", "KILLING"] as const;
export const FINAL_STATES = ["SUCCESS", "WARNING", "FAILED", "KILLED", "CANCELLED", "RETRIED", "SKIPPED"] as const;
export const STATES = [...LIVE_STATES, ...FINAL_STATES] as const;

export type FinalState = (typeof FINAL_STATES)[number];
export type State = (typeof STATES)[number];

export const RESTARTABLE: readonly State[] = ["FAILED", "KILLED", "CANCELLED"];

export function isFinal(state: State): state is FinalState {
  return (FINAL_STATES as readonly State[]).includes(state);
}

/** Whether the work after this may go on. */
export function succeeded(state: State): boolean {
  return state === "SUCCESS" || state === "WARNING" || state === "SKIPPED";
}

const SEVERITY: Record<FinalState, number> = {
  SKIPPED: 0,
  SUCCESS: 0,
  WARNING: 1,
  RETRIED: 2,
  FAILED: 3,
  CANCELLED: 4,
  KILLED: 5,
};

/** A parent ends in the worst state among its children. On a tie the first wins. */
export function worst(first: FinalState, second: FinalState): FinalState {
  return SEVERITY[second] > SEVERITY[first] ? second : first;
}
