import { mapInOrder } from "../../model/maybe.ts";
import type { MaybePromise, Value } from "../../model/value.ts";
import { Origin } from "../origin.ts";
import type { Run, Traced } from "../run.ts";

// Compiled templates are closures. They make no promise until something really has to be waited for.

export type Step<T> = (run: Run) => MaybePromise<T>;
export type Evaluate = Step<Value>;
export type Execute = Step<unknown>;

type Visit<Item> = (item: Item, run: Run, index: number) => unknown;
type Join<A, B, C> = (first: A, second: B, run: Run) => MaybePromise<C>;
type Next<A, B> = (value: A, run: Run) => MaybePromise<B>;

export function after<A, B>(value: MaybePromise<A>, run: Run, next: Next<A, B>): MaybePromise<B> {
  return value instanceof Promise ? later(value, run, next) : next(value, run);
}

// Apart from `after`, so that the usual case allocates nothing for this closure.
function later<A, B>(promise: Promise<A>, run: Run, next: Next<A, B>): Promise<B> {
  return promise.then((value) => next(value, run));
}

export function chain<A, B>(first: Step<A>, next: Next<A, B>): Step<B> {
  return (run) => after(first(run), run, next);
}

export function combine<A, B, C>(first: Step<A>, second: Step<B>, join: Join<A, B, C>): Step<C> {
  const withSecond: Next<A, C> = (value, run) => {
    const other = second(run);
    return other instanceof Promise ? joinLater(value, other, run, join) : join(value, other, run);
  };
  return (run) => {
    const value = first(run);
    return value instanceof Promise ? later(value, run, withSecond) : withSecond(value, run);
  };
}

/** The same for a second value that is known already, as a literal is. */
export function combineWithKnown<A, B, C>(first: Step<A>, second: B, join: Join<A, B, C>): Step<C> {
  const withSecond: Next<A, C> = (value, run) => join(value, second, run);
  return (run) => {
    const value = first(run);
    return value instanceof Promise ? later(value, run, withSecond) : join(value, second, run);
  };
}

function joinLater<A, B, C>(value: A, other: Promise<B>, run: Run, join: Join<A, B, C>): Promise<C> {
  return other.then((settled) => join(value, settled, run));
}

/** Visits the items one after another. */
export function inTurn<Item>(items: readonly Item[], run: Run, visit: Visit<Item>): MaybePromise<void> {
  for (let index = 0; index < items.length; index++) {
    const result = visit(items[index] as Item, run, index);
    if (result instanceof Promise) return finishInTurn(result, items, index + 1, run, visit);
  }
  return undefined;
}

export async function finishInTurn<Item>(
  pending: Promise<unknown>,
  items: readonly Item[],
  next: number,
  run: Run,
  visit: Visit<Item>,
): Promise<void> {
  await pending;
  for (let index = next; index < items.length; index++) await visit(items[index] as Item, run, index);
}

export function all<T>(steps: readonly Step<T>[]): Step<T[]> {
  return (run) => mapInOrder(steps, (step) => step(run));
}

/** For a value that only picks among others, such as a condition or a key: its origin does not pass to the result. */
export function selector<T>(step: Step<T>): Step<T> {
  return (run) => {
    const { origin } = run;
    return after(step(run), run, (value) => {
      run.origin = origin;
      return value;
    });
  };
}

/** Evaluates something on its own, and gives its origin with it. */
export function traced(evaluate: Evaluate): Step<Traced> {
  return selector((run) => {
    run.origin = Origin.author;
    run.encoded = undefined;
    return after(evaluate(run), run, (value) => ({ value, origin: run.origin, encoding: run.encodingOf(value) }));
  });
}

/** The inverse of `traced`: the value becomes part of the expression being evaluated. */
export function untraced(known: Traced, run: Run): Value {
  run.touch(known.origin);
  if (known.encoding) run.encoded = known;
  return known.value;
}
