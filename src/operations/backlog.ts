import type { FlowKey } from "../model/execution.ts";
import { LIVE_STATES } from "../model/states.ts";
import { executionSearch } from "../store/queries/history.ts";
import { search } from "../store/queries/search.ts";
import { NO_END } from "./history.ts";
import type { Service } from "./service.ts";

export type LiveCounts = Record<(typeof LIVE_STATES)[number], number>;

/** How many executions are in each live state. Each count stops just above COUNT_CAP. */
export async function countLive({ store }: Service, flow?: FlowKey): Promise<LiveCounts> {
  const counts = LIVE_STATES.map(async (state) => {
    const query = executionSearch({ first: "", beyond: NO_END, states: [state], flows: flow ? [flow] : undefined });
    return [state, (await search(store.read, query, 1)).count];
  });
  return Object.fromEntries(await Promise.all(counts));
}
