import type { Limits } from "../model/limits.ts";
import { isData, type Value } from "../model/value.ts";
import { Fault } from "./errors.ts";
import { printValue } from "./values/print.ts";

export type TemplateLimits = Pick<Limits, "maxValueSize" | "maxJsonDepth">;

// Work is counted, not timed, so that a template passes or fails alike on an idle machine and a busy one.
// A step is about the work of visiting one item of a list.
const MAX_STEPS = 50_000_000;
const CHARACTERS_PER_STEP = 16;
const STEPS_PER_MILLISECOND = 5000;
const MAX_ITEMS = 1_000_000;

/** How much more one rendering may do. */
export class Budget {
  private steps = 0;

  constructor(readonly limits: TemplateLimits) {}

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps <= MAX_STEPS) return;
    throw new Fault("The template does too much work.", "Work on data of this size in a script task.", "limit");
  }

  /** For another engine's work, which we cannot count. */
  spendTime(milliseconds: number): void {
    this.spend(Math.ceil(milliseconds * STEPS_PER_MILLISECOND));
  }

  /** Call it before making text whose size an argument decides. */
  allowSize(size: number): void {
    const { maxValueSize } = this.limits;
    if (size <= maxValueSize) return;
    const fix = "Pass data of this size as a file, or raise --max-value-size.";
    throw new Fault(`The value is larger than the limit of ${maxValueSize} bytes.`, fix, "limit");
  }

  allowItems(count: number): void {
    if (count > MAX_ITEMS) throw new Fault(`A range holds at most ${MAX_ITEMS} items.`, undefined, "limit");
    this.spend(count * 4);
  }

  /** Pays for one pass over all of the value. */
  read<T extends Value>(value: T): T {
    if (typeof value !== "number") this.measure(value);
    return value;
  }

  /** Pays for a new value, and checks the size that it would print at. */
  made<T extends Value>(value: T): T {
    this.allowSize(this.measure(value));
    return value;
  }

  print(value: Value): string {
    if (typeof value === "string") return value;
    if (typeof value === "boolean" || Number.isSafeInteger(value)) return `${value}`;
    const text = printValue(value);
    this.spend(text.length);
    return text;
  }

  private measure(value: Value | undefined): number {
    if (typeof value === "string") {
      this.spend(1 + Math.floor(value.length / CHARACTERS_PER_STEP));
      return value.length;
    }
    this.spend(1);
    let size = 1;
    if (Array.isArray(value)) {
      for (const item of value) size += this.measure(item);
    } else if (isData(value)) {
      for (const key in value) size += key.length + this.measure(value[key]);
    }
    return size;
  }
}
