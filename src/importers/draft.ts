import { createHash } from "node:crypto";
import type { Problem, SourceLocation } from "../model/problem.ts";
import type { Data } from "../model/value.ts";

const LONGEST_ID = 80;

/** A flow on its way in from another system, with all that its owner has to be told. */
export class Draft {
  readonly warnings: Problem[] = [];
  /** The service's variables that the flow reads. */
  readonly needs = new Set<string>();
  /** Set when firing before someone has looked at the flow would do the wrong thing. */
  isHeldBack = false;
  /** All keys but `id` and `namespace`. */
  flow: Data = {};

  constructor(
    readonly id: string,
    /** Begins each message, such as `Trigger "nightly"`. */
    readonly subject: string,
    readonly at: SourceLocation,
  ) {}

  warn(code: string, problem: string, fix?: string): void {
    this.warnings.push({ code, severity: "warning", at: this.at, problem: `${this.subject}: ${problem}`, fix });
  }

  holdBack(code: string, problem: string, fix: string): void {
    this.isHeldBack = true;
    this.warn(code, `${problem} It is imported as disabled.`, fix);
  }

  /** A template that reads one of the service's `ENV_` variables. */
  setting(name: string): string {
    const variable = variableName(name);
    this.needs.add(`ENV_${variable}`);
    const key = variable.toLowerCase();
    return /^\d/.test(key) ? `{{ envs['${key}'] }}` : `{{ envs.${key} }}`;
  }

  secret(name: string): string {
    this.needs.add(`TRIPLINE_SECRET_${variableName(name)}`);
    return `{{ secret('${variableName(name)}') }}`;
  }
}

function variableName(name: string): string {
  return name.replace(/\W/g, "_").toUpperCase();
}

/** An id and a file name, the same for a name in any letter case. */
export function idFrom(name: string): string {
  const lowered = name.normalize("NFKD").replace(/\p{M}/gu, "").trim().toLowerCase();
  const plain = lowered.replace(/[^\w-]+/g, "_").replace(/^[_-]+|_+$/g, "");
  if (plain && plain.length <= LONGEST_ID && /^[ -~]+$/.test(lowered)) return plain;
  // So much of the name is lost that what is left might be another's too.
  const digest = createHash("sha256").update(lowered).digest("hex").slice(0, 8);
  return [plain.slice(0, LONGEST_ID), digest].filter(Boolean).join("_");
}

/** Gives each id as it is the first time, and numbered after that. */
export function uniqueIds(): (id: string) => string {
  const taken = new Set<string>();
  const counts = new Map<string, number>();
  return (id) => {
    let unique = id;
    while (taken.has(unique)) {
      const count = (counts.get(id) ?? 1) + 1;
      counts.set(id, count);
      unique = `${id}_${count}`;
    }
    taken.add(unique);
    return unique;
  };
}
