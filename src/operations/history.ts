// What the lists of executions and events have in common.

import { z } from "zod";
import { type FlowKey, splitFlowKey } from "../model/execution.ts";
import { firstIdAt } from "../model/ids.ts";
import { TriplineError } from "../model/problem.ts";
import { duration } from "../plugin/fields.ts";
import type { Reader } from "../store/dialect.ts";
import { type FlowSet, flowsMatching, type HistoryFilter } from "../store/queries/history.ts";
import { COUNT_CAP, type Search, search } from "../store/queries/search.ts";
import { endTime, instant, iso, recordId, startTime } from "./fields.ts";
import { listOf, pageFields, sortOrder } from "./lists.ts";
import { withoutSealed } from "./masks.ts";
import type { Context } from "./operation.ts";

const TEXT_SEARCH_DAYS = 7;
const DEEPEST_ROW = 100_000;
/** Sorts after every id. */
export const NO_END = "~";

export const flowFilter = {
  namespace: z.string().optional().describe("This namespace and those below it."),
  exactNamespace: z
    .boolean()
    .optional()
    .describe("Leaves out the namespaces below. By default true with `flowId`, and false without."),
  flowId: z.string().optional().describe("Flows with this id."),
};

export const historyFilter = {
  ...flowFilter,
  triggerId: z.string().optional().describe("From a trigger with this id."),
  q: z
    .string()
    .max(1000)
    .optional()
    .describe(
      `Text in ids, labels, inputs, outputs or the event. Without startDate, the last ${TEXT_SEARCH_DAYS} days are searched.`,
    ),
  startDate: startTime.optional().describe("From this time on."),
  endDate: endTime.optional().describe("Up to this time. A bare date is the end of that day."),
  timeRange: duration().optional().describe("In this much of the recent past, such as PT12H."),
};

/** Ids rise with time, so every index gives this order either way, and none gives another. */
export function historyPage(timeField: string) {
  return {
    ...pageFields,
    sort: sortOrder([timeField, "id"]).optional().describe("Newest first by default."),
    before: recordId
      .optional()
      .describe("Only those older than this id: the way to page through a long or growing list."),
  };
}

export const textSearchStart = instant.optional().describe("How far back a text search went, if no startDate said.");

export function historyOf<Item extends z.ZodType>(item: Item) {
  return listOf(item).extend({
    totalCapped: z.boolean().describe(`Whether there are more than \`total\`, which stops at ${COUNT_CAP}.`),
    since: textSearchStart,
  });
}

export function isInFlowFilter(key: FlowKey, filter: z.output<z.ZodObject<typeof flowFilter>>): boolean {
  const { namespace, flowId } = splitFlowKey(key);
  if (flowId !== (filter.flowId ?? flowId)) return false;
  if (filter.namespace === undefined || namespace === filter.namespace) return true;
  const { exactNamespace = filter.flowId !== undefined } = filter;
  return !exactNamespace && namespace.startsWith(`${filter.namespace}.`);
}

type Given = z.output<z.ZodObject<typeof historyFilter>> & { before?: string };

export async function toHistoryFilter(given: Given, context: Context): Promise<HistoryFilter & { since?: string }> {
  const { store, host } = context.service;
  const { triggerId, endDate, timeRange, before = NO_END } = given;
  const startDate =
    timeRange === undefined ? given.startDate : Math.max(host.clock.now() - timeRange, given.startDate ?? 0);
  const wanted = given.q?.trim();
  const since =
    wanted && startDate === undefined ? (endDate ?? host.clock.now()) - TEXT_SEARCH_DAYS * 86_400_000 : undefined;
  const mask = (stored: string, flow: FlowKey, inputs: string): string =>
    withoutSealed(context.service, `${stored} ${inputs}`, [flow], context).mask(stored);
  const end = endDate === undefined ? NO_END : firstIdAt(endDate + 1);
  return {
    flows: await matchingFlows(store.read, given),
    triggerId,
    text: wanted ? { wanted, mask } : undefined,
    first: firstIdAt(startDate ?? since ?? 0),
    beyond: [before, end].sort()[0] ?? NO_END,
    since: iso(since),
  };
}

async function matchingFlows(read: Reader, filter: Given): Promise<FlowSet | undefined> {
  const { namespace, flowId, exactNamespace = true } = filter;
  if (namespace === undefined && flowId === undefined) return undefined;
  if (namespace !== undefined && flowId !== undefined && exactNamespace) return [`${namespace}/${flowId}`];
  return flowsMatching(read, (key) => isInFlowFilter(key, filter));
}

/** The ids on one page. */
export async function searchPage(
  { service, signal }: Context,
  query: Search,
  { page, size, sort }: { page: number; size: number; sort?: string },
): Promise<{ ids: string[]; total: number; totalCapped: boolean }> {
  if (page * size > DEEPEST_ROW) {
    throw new TriplineError("request.invalid", {
      problem: `Pages reach ${DEEPEST_ROW} rows deep.`,
      fix: "Go on with `before`, set to the last id that you have, or narrow it with startDate.",
    });
  }
  const oldestFirst = sort?.endsWith(":asc");
  const { ids, count } = await search(service.store.read, { ...query, oldestFirst, signal }, page * size);
  return { ids: ids.slice((page - 1) * size), total: Math.min(count, COUNT_CAP), totalCapped: count > COUNT_CAP };
}
