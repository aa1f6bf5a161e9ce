import { setTimeout as sleep } from "node:timers/promises";

/** Far longer than any recovery should take, also on a busy machine. */
export const PATIENCE_MS = 120_000;

/** Whether the condition came to hold in time. One that throws does not hold yet. */
export async function until(condition: () => unknown, patienceMs = PATIENCE_MS): Promise<boolean> {
  const deadline = performance.now() + patienceMs;
  do {
    const holds = await Promise.resolve()
      .then(condition)
      .catch(() => false);
    if (holds) return true;
    await sleep(100);
  } while (performance.now() < deadline);
  return false;
}
