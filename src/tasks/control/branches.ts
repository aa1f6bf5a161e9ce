import { z } from "zod";
import { inParallel } from "../../connectors/in-parallel.ts";
import { type FinalState, succeeded, worst } from "../../model/states.ts";
import type { ControlContext } from "../../plugin/control.ts";
import { type ChildTask, childTask } from "../../plugin/fields.ts";

/**
 * The name under which a control keeps which branches had started when one failed. On a replay finished branches
 * answer at once, so the failure would come sooner or later than it did.
 */
export const STARTED = "started";

export function taskList(description: string): z.ZodArray<z.ZodType<ChildTask>> {
  return z.array(childTask()).describe(description);
}

export function limitField(what: string, usual: number): z.ZodDefault<z.ZodInt> {
  return z.int().min(0).default(usual).describe(`Most ${what} at once. 0 is no limit.`);
}

/**
 * Runs a branch for each item, `limit` at a time, and gives the worst state.
 * Once one has failed no more start, and those under way finish.
 */
export async function runBranches<Item>(
  { once, recall }: Pick<ControlContext<unknown>, "once" | "recall">,
  items: readonly Item[],
  limit: number,
  branch: (item: Item, index: number) => Promise<FinalState>,
): Promise<FinalState> {
  let state: FinalState = "SUCCESS";
  const lanes = limit || items.length;
  let cutoff = recall<number>(STARTED);
  // The first ones start together, however soon one of them fails.
  let started = Math.min(lanes, items.length);
  function* untilFailure(): Generator<Item> {
    for (const [index, item] of items.entries()) {
      if (cutoff !== undefined && index >= cutoff) return;
      started = Math.max(started, index + 1);
      yield item;
    }
  }
  await inParallel(untilFailure(), lanes, async (item, index) => {
    const reached = await branch(item, index);
    state = worst(state, reached);
    if (succeeded(reached) || cutoff !== undefined) return;
    cutoff = started;
    await once(STARTED, () => started);
  });
  return state;
}
