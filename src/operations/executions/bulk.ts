import { z } from "zod";
import { TriplineError } from "../../model/problem.ts";
import { LIVE_STATES, RESTARTABLE, STATES, type State } from "../../model/states.ts";
import { counted } from "../../model/words.ts";
import { findExecutions } from "../../store/queries/executions.ts";
import { search } from "../../store/queries/search.ts";
import type { ExecutionRow } from "../../store/schema.ts";
import { iso, recordId } from "../fields.ts";
import { notFound } from "../find.ts";
import { textSearchStart } from "../history.ts";
import { type Context, defineOperation } from "../operation.ts";
import { kill, replay, restart, restartFields } from "./actions.ts";
import { executionFilter, searchFor } from "./search.ts";

const MOST_AT_ONCE = 100_000;
/** These share their commits. */
const IN_FLIGHT = 200;
const MOST_REFUSALS = 100;

export const bulkInput = executionFilter.extend({
  ids: z.array(recordId).min(1).max(MOST_AT_ONCE).optional().describe("These executions, in place of a filter."),
  all: z.boolean().default(false).describe("Must be true to act with no filter."),
  dryRun: z.boolean().default(false).describe("Only counts."),
});

const bulkOutput = z.object({
  matched: z.int(),
  count: z.int().describe("How many were changed."),
  since: textSearchStart,
  refused: z
    .array(z.object({ id: z.string(), message: z.string() }))
    .describe(`The first ${MOST_REFUSALS} that were not, and why.`),
});

type BulkInput = z.output<typeof bulkInput>;
type BulkOutput = z.output<typeof bulkOutput>;

export interface BulkAction {
  /** A filter matches only these. */
  states: readonly State[];
  /** For an action that frees gates, which would otherwise start the very executions that come next. */
  newestFirst?: boolean;
  act(row: ExecutionRow): Promise<unknown>;
}

/** What every bulk operation has besides its name, route, input and handler. */
export const bulkOperation = {
  role: "operator",
  output: bulkOutput,
  audit: {
    subject({ ids, dryRun, all, startDate, endDate, ...others }: BulkInput, output?: BulkOutput): string | undefined {
      const filter = { ...others, startDate: iso(startDate), endDate: iso(endDate), all: all || undefined };
      const chosen = JSON.stringify(ids?.slice(0, MOST_REFUSALS) ?? filter);
      return dryRun ? undefined : `${output ? counted(output.count, "execution") : "executions"}: ${chosen}`;
    },
  },
} as const;

export async function inBulk(input: BulkInput, context: Context, action: BulkAction): Promise<BulkOutput> {
  const { ids, since } = await select(input, context, action.states);
  ids.sort();
  if (action.newestFirst) ids.reverse();
  const result: BulkOutput = { matched: ids.length, count: 0, since, refused: [] };
  const refuse = (id: string, error: unknown): void => {
    if (!(error instanceof TriplineError)) throw error;
    if (result.refused.length < MOST_REFUSALS) result.refused.push({ id, message: context.mask(error.message) });
  };

  for (let start = 0; start < ids.length && !input.dryRun; start += IN_FLIGHT) {
    const some = ids.slice(start, start + IN_FLIGHT);
    const rows = new Map((await findExecutions(context.service.store.read, some)).map((row) => [row.id, row]));
    const actOn = async (id: string): Promise<void> => {
      const row = rows.get(id);
      if (!row) throw notFound("execution", id);
      await action.act(row);
      result.count++;
    };
    await Promise.all(some.map((id) => actOn(id).catch((error) => refuse(id, error))));
  }
  return result;
}

async function select(
  input: BulkInput,
  context: Context,
  states: readonly State[],
): Promise<{ ids: string[]; since?: string }> {
  const isFiltered = Object.keys(executionFilter.shape).some((field) => narrows(input[field as keyof BulkInput]));
  if (input.ids && isFiltered) throw refusal("It has both `ids` and a filter.", "Give one or the other.");
  if (input.ids) return { ids: [...new Set(input.ids)] };
  if (!isFiltered && !input.all) throw refusal("It has no filter.", "Give one, or `ids`, or set `all`.");

  const wanted = input.state?.length ? input.state.filter((state) => states.includes(state)) : [...states];
  if (wanted.length === 0) return { ids: [] };
  const { query, since } = await searchFor(
    { ...input, state: wanted.length === STATES.length ? undefined : wanted },
    context,
  );
  const { ids } = await search(context.service.store.read, query, MOST_AT_ONCE + 1, 0);
  if (ids.length > MOST_AT_ONCE)
    throw refusal(`It matches over ${MOST_AT_ONCE}.`, "Narrow it, as with startDate and endDate.");
  return { ids, since };
}

/** A switch, such as `exactNamespace`, narrows nothing by itself. */
function narrows(value: unknown): boolean {
  if (typeof value === "string") return value.trim() !== "";
  return typeof value === "object" ? Object.keys(value ?? {}).length > 0 : typeof value === "number";
}

function refusal(why: string, fix: string): TriplineError {
  return new TriplineError("request.invalid", { problem: `The request changed nothing. ${why}`, fix });
}

export const killMany = defineOperation({
  ...bulkOperation,
  name: "executions.killMany",
  summary: "Kills the live executions that match a filter.",
  route: "POST /executions/kill/by-query",
  aliases: ["DELETE /executions/kill/by-query"],
  input: bulkInput,
  handle: (input, context) =>
    inBulk(input, context, { states: LIVE_STATES, newestFirst: true, act: (row) => kill(row, context) }),
});

export const restartMany = defineOperation({
  ...bulkOperation,
  name: "executions.restartMany",
  summary: "Restarts the failed, killed or cancelled executions that match a filter, oldest first.",
  route: "POST /executions/restart/by-query",
  input: bulkInput.extend(restartFields),
  handle: (input, context) =>
    inBulk(input, context, { states: RESTARTABLE, act: (row) => restart(row, context, input.revision) }),
});

export const replayMany = defineOperation({
  ...bulkOperation,
  name: "executions.replayMany",
  summary: "Replays the executions that match a filter, oldest first.",
  route: "POST /executions/replay/by-query",
  input: bulkInput,
  handle: (input, context) => inBulk(input, context, { states: STATES, act: (row) => replay(row, context) }),
});
