import { z } from "zod";
import { describeError, TriplineError } from "../model/problem.ts";
import { type Caller, hasRole } from "../model/roles.ts";
import { suggestFrom } from "../model/suggest.ts";
import type { Context, Operation } from "./operation.ts";
import { fillPath, splitRoute } from "./routes.ts";

export function authorize({ name, role }: Operation, caller: Caller): void {
  if (role === "anyone" || hasRole(caller, role)) return;
  throw new TriplineError("access.forbidden", {
    kind: "forbidden",
    problem: `${name} needs the role ${role}, and ${caller.name} has the role ${caller.role}.`,
    fix: "Ask an administrator.",
  });
}

/** Checks the input and runs the handler, for a caller who has been authorized. */
export async function perform(
  operation: Operation,
  given: Record<string, unknown>,
  context: Context,
): Promise<unknown> {
  const input = parseInput(operation, given);
  const output = await operation.handle(input, context);
  const subject = subjectOf(operation, input, output);
  if (subject !== undefined) await record(operation.name, context.mask(subject), context);
  return output;
}

function subjectOf({ route, audit }: Operation, input: Record<string, unknown>, output: unknown): string | undefined {
  const { method, path } = splitRoute(route);
  if (method === "GET" || audit === false) return undefined;
  return audit ? audit.subject(input, output) : fillPath(path, (field) => String(input[field]));
}

/** The change has been made by now, so the caller must hear of its success even if the record cannot be stored. */
async function record(operation: string, subject: string, { service, caller }: Context): Promise<void> {
  const entry = { caller: caller.name, operation, subject };
  service.host.logger.info(entry, "A change was made");
  await service.store.commit({ kind: "recordChange", ...entry }).catch((error: unknown) => {
    service.host.logger.warn(entry, `The record of a change is only in this log. ${describeError(error)}`);
  });
}

export function parseInput({ input, body }: Operation, given: Record<string, unknown>): Record<string, unknown> {
  // A misspelt filter that was ignored would make a bulk change reach too far.
  const unknown = Object.keys(given).find((field) => !Object.hasOwn(input.shape, field));
  if (unknown !== undefined && !input.def.catchall) {
    const fields = Object.keys(input.shape);
    throw badInput(`There is no field "${unknown}".`, fields.length ? suggestFrom(unknown, fields) : "Send none.");
  }
  const unstorable = Object.keys(given).find((field) => field !== body && holdsNul(given[field]));
  if (unstorable) throw badInput(`${unstorable} holds a NUL character.`, "Leave it out.");

  const parsed = input.safeParse(given, {
    error: (issue) => (issue.input === undefined ? "It is required" : undefined),
  });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`);
  throw badInput(faults.map((fault) => fault.replace(/\.?$/, ".")).join(" "));
}

function holdsNul(value: unknown): boolean {
  return Array.isArray(value) ? value.some(holdsNul) : typeof value === "string" && value.includes("\0");
}

function badInput(problem: string, fix?: string): TriplineError {
  return new TriplineError("request.invalid", { problem, fix });
}
