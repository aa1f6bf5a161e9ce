import type { MaybePromise } from "./value.ts";

/** Like `then`, but makes no promise unless it is given one. */
export function andThen<T, R>(value: MaybePromise<T>, next: (value: T) => MaybePromise<R>): MaybePromise<R> {
  return value instanceof Promise ? value.then(next) : next(value);
}

/** Maps the items one after another, and stays synchronous until a step does not. */
export function mapInOrder<T, R>(items: readonly T[], step: (item: T) => MaybePromise<R>): MaybePromise<R[]> {
  const results: R[] = [];
  for (const item of items) {
    const result = step(item);
    if (result instanceof Promise) return finishInOrder(items, step, results, result);
    results.push(result);
  }
  return results;
}

async function finishInOrder<T, R>(
  items: readonly T[],
  step: (item: T) => MaybePromise<R>,
  results: R[],
  pending: Promise<R>,
): Promise<R[]> {
  results.push(await pending);
  for (const item of items.slice(results.length)) results.push(await step(item));
  return results;
}
