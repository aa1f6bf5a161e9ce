import { z } from "zod";
import { toJson } from "../../model/json.ts";
import { TriplineError } from "../../model/problem.ts";
import { briefExecutions, findExecutions } from "../../store/queries/executions.ts";
import { executionSearch } from "../../store/queries/history.ts";
import type { Search } from "../../store/queries/search.ts";
import { historyFilter, historyOf, historyPage, searchPage, toHistoryFilter } from "../history.ts";
import { type Context, defineOperation } from "../operation.ts";
import { type ExecutionView, execution, state } from "./shapes.ts";
import { labelPairs } from "./start.ts";
import { briefView, fullViews } from "./view.ts";

const LARGEST_PAGE_BYTES = 128 * 1024 * 1024;
const VIEWS_AT_ONCE = 10;

export const executionFilter = z.object({
  ...historyFilter,
  state: z.array(state).optional().describe("In any of these states."),
  labels: labelPairs.optional().describe("With all of these labels, each as key:value."),
});

export async function searchFor(
  given: z.output<typeof executionFilter> & { before?: string },
  context: Context,
): Promise<{ query: Search; since: string | undefined }> {
  const filter = await toHistoryFilter(given, context);
  const states = given.state?.length ? given.state : undefined;
  return { query: executionSearch({ ...filter, states, labels: given.labels }), since: filter.since };
}

export const searchExecutions = defineOperation({
  name: "executions.search",
  summary: "Lists executions, newest first.",
  route: "GET /executions/search",
  aliases: ["GET /executions"],
  role: "viewer",
  input: executionFilter.extend({
    ...historyPage("state.startDate"),
    brief: z.boolean().default(false).describe("Leaves out inputs, outputs, task runs and the trigger's variables."),
  }),
  output: historyOf(execution),

  async handle(input, context) {
    const { query, since } = await searchFor(input, context);
    const { ids, ...totals } = await searchPage(context, query, input);
    return { results: await (input.brief ? briefViews : fullPage)(ids, context), ...totals, since };
  },
});

export async function briefViews(ids: string[], context: Context): Promise<ExecutionView[]> {
  const rows = await briefExecutions(context.service.store.read, ids);
  return Promise.all(rows.map((row) => briefView(context, row)));
}

async function fullPage(ids: string[], context: Context): Promise<ExecutionView[]> {
  const views: ExecutionView[] = [];
  let bytes = 0;
  for (let start = 0; start < ids.length; start += VIEWS_AT_ONCE) {
    if (bytes > LARGEST_PAGE_BYTES) {
      const problem = "These executions hold too much data for one page.";
      throw new TriplineError("request.page-too-large", {
        problem,
        fix: "Ask for a smaller `size`, or with brief=true.",
      });
    }
    const rows = await findExecutions(context.service.store.read, ids.slice(start, start + VIEWS_AT_ONCE));
    const more = await fullViews(context, rows);
    bytes += toJson(more).length;
    views.push(...more);
  }
  return views;
}
