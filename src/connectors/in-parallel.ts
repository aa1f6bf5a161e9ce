/**
 * Works through `items` in up to `lanes` lanes, reading no further ahead than that.
 * After a failure it starts nothing new, waits for the work in hand, and throws the first error.
 */
export async function inParallel<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
  lanes: number,
  work: (item: Item, index: number) => Promise<unknown>,
): Promise<void> {
  const running = new Set<Promise<unknown>>();
  const errors: unknown[] = [];
  let laneFreed = (): void => {};
  let index = 0;
  try {
    for await (const item of items) {
      if (errors.length > 0) break;
      const job: Promise<unknown> = work(item, index++)
        .catch((error) => errors.push(error))
        .finally(() => {
          running.delete(job);
          laneFreed();
        });
      running.add(job);
      if (running.size < lanes) continue;
      await new Promise<void>((resolve) => {
        laneFreed = resolve;
      });
    }
  } finally {
    await Promise.all(running);
  }
  if (errors.length > 0) throw errors[0];
}

/** Like `inParallel`, and gives the results in the order of the items. */
export async function mapInParallel<Item, Result>(
  items: Iterable<Item> | AsyncIterable<Item>,
  lanes: number,
  work: (item: Item, index: number) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  await inParallel(items, lanes, async (item, index) => {
    results[index] = await work(item, index);
  });
  return results;
}

/** Consecutive runs of at most `size` items. */
export function* slices<Item>(items: readonly Item[], size: number): Generator<Item[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}
