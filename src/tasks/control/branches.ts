import { z } from "zod";
import { inParallel } from "../../connectors/in-parallel.ts";
import { type FinalState, succeeded, worst } from "../../model/states.ts";
import { type ChildTask, childTask } from "../../plugin/fields.ts";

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
  items: readonly Item[],
  limit: number,
  branch: (item: Item, index: number) => Promise<FinalState>,
): Promise<FinalState> {
  let state: FinalState = "SUCCESS";
  const lanes = limit || items.length;
  function* untilFailure(): Generator<Item> {
    for (const [index, item] of items.entries()) {
      // The first ones start together, however soon one of them fails.
      if (index >= lanes && !succeeded(state)) return;
      yield item;
    }
  }
  await inParallel(untilFailure(), lanes, async (item, index) => {
    const reached = await branch(item, index);
    state = worst(state, reached);
  });
  return state;
}
