import { describeError, isRefusal, TriplineError } from "../../model/problem.ts";
import type { Data, MaybePromise, Value } from "../../model/value.ts";
import { setDotted } from "./dotted.ts";

/** One attempt to fill in a list of inputs or outputs. */
export class Filling {
  readonly values: Data = {};
  /** Those that are off, or at fault. Whatever depends on one is off. */
  readonly unavailable = new Set<string>();
  private readonly faults: string[] = [];

  constructor(private readonly noun: "Input" | "Output") {}

  /** Keeps the value that `find` gives, or notes why there is none. */
  fill(id: string, find: () => MaybePromise<Value>): MaybePromise<void> {
    const keep = (value: Value): void => setDotted(this.values, id, value);
    const note = (error: unknown): void => {
      if (!isRefusal(error)) throw error;
      this.unavailable.add(id);
      this.faults.push(`${this.noun} "${id}": ${describeError(error)}`);
    };
    try {
      const found = find();
      return found instanceof Promise ? found.then(keep, note) : keep(found);
    } catch (error) {
      return note(error);
    }
  }

  finish(): Data {
    if (this.faults.length === 0) return this.values;
    throw new TriplineError(`${this.noun.toLowerCase()}.invalid`, { problem: this.faults.join(" ") });
  }
}
