/** Jobs that need no worker: everything but executions, and executions that only have to be ended. */
export const SERVICE_LANE = "!service";

/** Jobs that poll or listen for a trigger. They need no worker either, but stay, and so are shared out among nodes. */
export const SOURCE_LANE = "!source";

/** Executions that were running each time the process died. They are tried one at a time. */
export const SUSPECT_LANE = "!suspect";

/** Sorts after the lanes above and before every flow's. */
export const BEFORE_FLOW_LANES = "#";

export function needsWorker(lane: string): boolean {
  return lane !== SERVICE_LANE && lane !== SOURCE_LANE;
}

export const CRASHES_UNTIL_SUSPECT = 3;
export const CRASHES_UNTIL_FAILED = 5;

/**
 * Whether a flow that holds `held` workers may have one of the `free` ones.
 * The more it holds the more it must leave, so a flow with a backlog never locks the others out.
 */
export function mayTakeWorker(held: number, free: number): boolean {
  return free > 0 && held <= 9 * free;
}

/** An execution whose event and inputs come to more than this is heavy. A node runs only so many bytes of those. */
export const LIGHT_BYTES = 128 * 1024;
