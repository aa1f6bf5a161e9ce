import type { FlowKey } from "../model/execution.ts";
import { LIVE_STATES } from "../model/states.ts";
import type { Reader } from "../store/dialect.ts";
import { executionSearch } from "../store/queries/history.ts";
import { oldestWaiting } from "../store/queries/overview.ts";
import { search } from "../store/queries/search.ts";
import { NO_END } from "./history.ts";
import type { Service } from "./service.ts";

export interface Backlog {
  /** By state. Each count stops just above COUNT_CAP. */
  live: Record<(typeof LIVE_STATES)[number], number>;
  /** When the oldest execution that waits was made. */
  oldest: number | undefined;
}

/** A look that took this long is shared for twenty times as long, so that many dashboards cost no more than one. */
const SLOW_MS = 100;
const SHARED_FOR = 20;
const LONGEST_SHARED_MS = 15_000;

const sharedLooks = (): Map<FlowKey | undefined, Backlog> => new Map();

/** Of one flow, or of all. */
export async function readBacklog({ store, host }: Service, flow?: FlowKey): Promise<Backlog> {
  const shared = host.shared(sharedLooks);
  const known = shared.get(flow);
  if (known) return known;

  const began = performance.now();
  const backlog = await look(store.read, flow);
  const took = performance.now() - began;
  if (took > SLOW_MS) {
    shared.set(flow, backlog);
    setTimeout(() => shared.delete(flow), Math.min(took * SHARED_FOR, LONGEST_SHARED_MS)).unref();
  }
  return backlog;
}

async function look(read: Reader, flow: FlowKey | undefined): Promise<Backlog> {
  const counts = LIVE_STATES.map(async (state) => {
    const query = executionSearch({ first: "", beyond: NO_END, states: [state], flows: flow ? [flow] : undefined });
    return [state, (await search(read, query, 1)).count];
  });
  const live: Backlog["live"] = Object.fromEntries(await Promise.all(counts));
  return { live, oldest: live.CREATED + live.QUEUED > 0 ? await oldestWaiting(read, flow) : undefined };
}
