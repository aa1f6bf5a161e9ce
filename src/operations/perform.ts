import { z } from "zod";
import { TriplineError } from "../model/problem.ts";
import { type Caller, hasRole } from "../model/roles.ts";
import { suggestFrom } from "../model/suggest.ts";
import type { Context, Operation } from "./operation.ts";
import { recorded } from "./recorded.ts";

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
  return recorded(operation, input, context, async () => operation.handle(input, context));
}

function parseInput({ input, body }: Operation, given: Record<string, unknown>): Record<string, unknown> {
  // A misspelt filter that was ignored would make a bulk change reach too far.
  const unknown = Object.keys(given).find((field) => !Object.hasOwn(input.shape, field));
  if (unknown !== undefined && !input.def.catchall) {
    const fields = Object.keys(input.shape);
    throw badInput(`There is no field "${unknown}".`, fields.length ? suggestFrom(unknown, fields) : "Send none.");
  }
  const unstorable = Object.keys(given).find((field) => field !== body && holdsNul(given[field]));
  if (unstorable) throw badInput(`${unstorable} holds a NUL character.`, "Leave it out.");

  const parsed = input.safeParse(given, { error: inPlainWords });
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)}: ${message}`);
  throw badInput(faults.map((fault) => fault.replace(/\.?$/, ".")).join(" "));
}

function inPlainWords({ code, input, expected }: z.core.$ZodRawIssue): string | undefined {
  if (input === undefined) return "It is required";
  const wantsOne = code === "invalid_value" || ["string", "number", "boolean"].includes(String(expected));
  return wantsOne && Array.isArray(input) ? "It takes one value, and was given a list" : undefined;
}

function holdsNul(value: unknown): boolean {
  return Array.isArray(value) ? value.some(holdsNul) : typeof value === "string" && value.includes("\0");
}

function badInput(problem: string, fix?: string): TriplineError {
  return new TriplineError("request.invalid", { problem, fix });
}
