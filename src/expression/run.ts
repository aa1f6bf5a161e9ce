import type { Scope } from "../model/template.ts";
import type { Value } from "../model/value.ts";
import { Budget, type TemplateLimits } from "./budget.ts";
import type { Site } from "./errors.ts";
import { type Encoding, leastTrusted, Origin } from "./origin.ts";
import type { Output } from "./places/output.ts";

/** A value, with what a place must know to escape it. */
export interface Traced {
  value: Value;
  origin: Origin;
  encoding?: Encoding | undefined;
}

/** The names that `set`, `for` and a macro's parameters add. */
export class Locals {
  readonly own = new Map<string, Traced>();

  constructor(private readonly outer?: Locals) {}

  get(name: string): Traced | undefined {
    return this.own.get(name) ?? this.outer?.get(name);
  }

  /** Replaces the name where it is already bound, so that a loop can add to a total. */
  set(name: string, traced: Traced): void {
    if (!this.own.has(name) && this.outer?.get(name)) this.outer.set(name, traced);
    else this.own.set(name, traced);
  }
}

/** One rendering of one template. Its steps never overlap, even when they wait. */
export class Run extends Budget {
  locals: Locals | undefined;
  /** The least trusted thing that the expression being evaluated has touched so far. */
  origin: Origin = Origin.author;
  /** The last text that an escaping filter gave. */
  encoded: Traced | undefined;
  /** The tag being run, for messages. */
  site: Site | undefined;
  /** Where the outermost `render()` stands, since offsets into the text that it expands mean nothing to a reader. */
  expandedAt: number | undefined;
  /** Inside a recursive `render()`, the author's text is expanded as it is printed. */
  expands = false;
  /** Macro calls and `render()` calls that are under way. */
  depth = 0;

  constructor(
    readonly scope: Scope,
    limits: TemplateLimits,
    public output: Output,
  ) {
    super(limits);
  }

  touch(origin: Origin): void {
    this.origin = leastTrusted(this.origin, origin);
  }

  /** The encoding of a value that was just evaluated, if an escaping filter was the last to change it. */
  encodingOf(value: Value): Encoding | undefined {
    return this.encoded?.value === value ? this.encoded.encoding : undefined;
  }
}
