import { mapInOrder } from "../../model/maybe.ts";
import type { MaybePromise, Value } from "../../model/value.ts";
import { Origin } from "../origin.ts";
import type { Run, Traced } from "../run.ts";

// Compiled templates are closures. They make no promise until something really has to be waited for.

export type Step<T> = (run: Run) => MaybePromise<T>;
export type Evaluate = Step<Value>;
export type Execute = Step<unknown>;

type Visit<Item> = (item: Item, run: Run, index: number) => unknown;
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

/** Visits the items one after another. */
export function inTurn<Item>(items: readonly Item[], run: Run, visit: Visit<Item>, from = 0): MaybePromise<void> {
  for (let index = from; index < items.length; index++) {
    const result = visit(items[index] as Item, run, index);
    if (result instanceof Promise) return later(result, run, resuming(items, visit, index + 1));
  }
  return undefined;
}

function resuming<Item>(items: readonly Item[], visit: Visit<Item>, from: number): Next<unknown, void> {
  return (_result, run) => inTurn(items, run, visit, from);
}

export function all<T>(steps: readonly Step<T>[]): Step<T[]> {
  return (run) => mapInOrder(steps, (step) => step(run));
}

export function sequence(steps: readonly Execute[]): Execute {
  const [first] = steps;
  return first && steps.length === 1 ? first : (run) => inTurn(steps, run, perform);
}

function perform<T>(step: Step<T>, run: Run): MaybePromise<T> {
  return step(run);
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
