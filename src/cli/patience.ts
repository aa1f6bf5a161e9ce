import { setTimeout as pause } from "node:timers/promises";
import { isUnavailable } from "../model/problem.ts";

export const POLL_MS = 500;
/** A restart of the service is waited out for this many polls. */
const MOST_POLLS_UNANSWERED = 240;

/** Asks again while the service is away. A service that has never answered is not waited for. */
export async function patiently<T>(ask: () => Promise<T>, hasAnswered = (): boolean => true): Promise<T> {
  for (let polls = 1; ; polls++) {
    try {
      return await ask();
    } catch (error) {
      const mayPass = isUnavailable(error) && hasAnswered();
      if (!mayPass || polls >= MOST_POLLS_UNANSWERED) throw error;
      await pause(POLL_MS);
    }
  }
}
