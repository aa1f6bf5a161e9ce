import { newId } from "../model/ids.ts";
import { describeError, isRefusal } from "../model/problem.ts";
import type { Context, Operation } from "./operation.ts";
import { fillPath, splitRoute } from "./routes.ts";

/**
 * Runs a handler, and keeps the record of changes. A change may take many commits, so its record is stored before the
 * first and confirmed after the last: no crash leaves a change without one.
 */
export async function recorded(
  operation: Operation,
  input: Record<string, unknown>,
  { service, caller, mask }: Context,
  handle: () => Promise<unknown>,
): Promise<unknown> {
  const intended = subjectOf(operation, input);
  if (intended === undefined) return handle();

  const { store, host } = service;
  const id = newId(host.clock.now());
  const entry = { caller: caller.name, operation: operation.name, subject: mask(intended) };
  await store.commit({ kind: "recordChange", id, ...entry, confirmedAt: null });

  // The caller must hear what became of the change, even if the record cannot say so.
  const leaveUnconfirmed = (error: unknown): void => {
    host.logger.warn(entry, `The record of a change stays unconfirmed. ${describeError(error)}`);
  };
  const output = await handle().catch(async (error: unknown) => {
    // Handlers refuse before they change anything. Any other failure may have come part-way.
    if (isRefusal(error)) await store.commit({ kind: "withdrawRecord", id }).catch(leaveUnconfirmed);
    throw error;
  });
  const made = { ...entry, subject: mask(subjectOf(operation, input, output) ?? intended) };
  host.logger.info(made, "A change was made");
  await store.commit({ kind: "recordChange", id, ...made, confirmedAt: host.clock.now() }).catch(leaveUnconfirmed);
  return output;
}

function subjectOf({ route, audit }: Operation, input: Record<string, unknown>, output?: unknown): string | undefined {
  const { method, path } = splitRoute(route);
  if (method === "GET" || audit === false) return undefined;
  return audit ? audit.subject(input, output) : fillPath(path, (field) => String(input[field]));
}
