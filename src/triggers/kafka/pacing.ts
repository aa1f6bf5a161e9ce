import type { Admission } from "../../model/event.ts";
import type { SourceEvent } from "../../plugin/trigger.ts";

/** With more in each commit, records come in faster than even the shortest flow ends them. */
const RUNNABLE_AT_ONCE = 64;

/**
 * Emits the records of all partitions in turn, a few at a time for as long as each starts an execution. So few find
 * free workers and run straight from memory, where a whole fetch would queue in the store and be read back.
 */
export function paced(emit: (events: SourceEvent[]) => Promise<Admission[]>): (events: SourceEvent[]) => Promise<void> {
  let previous: Promise<unknown> = Promise.resolve();
  let startsExecutions = true;

  async function emitInSlices(events: SourceEvent[]): Promise<void> {
    for (let next = 0; next < events.length;) {
      const slice = events.slice(next, startsExecutions ? next + RUNNABLE_AT_ONCE : undefined);
      startsExecutions = (await emit(slice)).some(({ outcome }) => outcome === "STARTED");
      next += slice.length;
    }
  }

  return (events) => {
    if (!startsExecutions) return emitInSlices(events);
    const done = previous.then(() => emitInSlices(events));
    previous = done.catch(() => undefined);
    return done;
  };
}
