import { TriplineError } from "../model/problem.ts";

/** A tag as written, for pointing at it in a message. */
export interface Site {
  offset: number;
  text: string;
}

/** A template that cannot be compiled or rendered. `offset` counts characters from the start of its source. */
export class TemplateError extends TriplineError {
  constructor(
    code: string,
    readonly offset: number,
    problem: string,
    fix?: string,
  ) {
    super(`template.${code}`, { problem, fix });
  }
}

/** Thrown by code that does not know which tag it serves. The template turns it into a `TemplateError`. */
export class Fault extends Error {
  constructor(
    problem: string,
    readonly fix?: string,
    readonly code: "failed" | "undefined" | "limit" | "unsafe" = "failed",
  ) {
    super(problem);
  }

  at({ offset, text }: Site): TemplateError {
    const tag = text.length > 100 ? `${text.slice(0, 100)}...` : text;
    return new TemplateError(this.code, offset, `In ${tag.replace(/\s+/g, " ")}: ${this.message}`, this.fix);
  }
}
