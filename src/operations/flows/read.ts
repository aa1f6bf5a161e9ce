import { z } from "zod";
import type { Flow } from "../../flow/compiled.ts";
import { flowKey } from "../../model/execution.ts";
import type { FlowRevision } from "../../model/flow-record.ts";
import { MASK } from "../../model/masking.ts";
import type { Problem } from "../../model/problem.ts";
import { hasRole } from "../../model/roles.ts";
import { lastExecutions } from "../../store/queries/overview.ts";
import { state } from "../executions/shapes.ts";
import { revisionIfLoadable } from "../executions/view.ts";
import { flowFields, instant, iso, problem } from "../fields.ts";
import { notFound, requireFlow } from "../find.ts";
import { flowFilter, isInFlowFilter } from "../history.ts";
import { listOf, pageFields, pageOf, type SortKeys, sortedBy, sortField, wholeList } from "../lists.ts";
import { type Context, defineOperation } from "../operation.ts";
import type { Service } from "../service.ts";
import { detailView, flowDetail, flowSummary, problemsView, sourceMasker, summaryView } from "./view.ts";

function problemsByFlow({ flows }: Service): Map<string | undefined, Problem[]> {
  const byFlow = new Map<string | undefined, Problem[]>();
  for (const { flow, problems } of flows.problems()) byFlow.set(flow, [...(byFlow.get(flow) ?? []), ...problems]);
  return byFlow;
}

const SORT_KEYS: SortKeys<Flow> = { id: ({ id }) => id, namespace: ({ namespace }) => namespace };

export const listFlows = defineOperation({
  name: "flows.list",
  summary: "Lists flows, each with its latest execution.",
  route: "GET /flows/search",
  aliases: ["GET /flows"],
  role: "viewer",
  input: z.object({
    ...flowFilter,
    q: z.string().optional().describe("Text in the name or the description."),
    sort: sortField(SORT_KEYS),
    ...pageFields,
    size: pageFields.size.default(1000),
  }),
  output: listOf(flowSummary.extend({ lastExecution: z.object({ id: z.string(), state, date: instant }).optional() })),

  async handle(input, context) {
    const { flows, store } = context.service;
    if (store.shared) await flows.catchUp();
    const text = input.q?.toLowerCase() ?? "";
    const holdsText = ({ key, description = "" }: Flow): boolean =>
      text === "" || `${key} ${context.mask(description)}`.toLowerCase().includes(text);
    const matching = flows.all().filter((flow) => isInFlowFilter(flow.key, input) && holdsText(flow));
    const { results, total } = pageOf(sortedBy(matching, SORT_KEYS, input.sort), input);

    const problems = problemsByFlow(context.service);
    const latest = await lastExecutions(
      store.read,
      results.map(({ key }) => key),
    );
    const lastOf = new Map(latest.map(({ flow, id, state, createdAt }) => [flow, { id, state, date: iso(createdAt) }]));
    return {
      results: results.map((flow) => ({
        ...summaryView(flow, problems.get(flow.key) ?? [], context),
        lastExecution: lastOf.get(flow.key),
      })),
      total,
    };
  },
});

export const listFlowNames = defineOperation({
  name: "flows.names",
  summary: "Lists the namespace and id of every flow, in order, with no pages.",
  route: "GET /flows/names",
  role: "viewer",
  input: z.object({}),
  output: listOf(z.object(flowFields)),
  handle: (_input, { service }) =>
    wholeList(service.flows.all().map(({ namespace, id }) => ({ namespace, flowId: id }))),
});

export const getFlow = defineOperation({
  name: "flows.get",
  summary: "Gives a flow with its source, inputs and tree of tasks.",
  route: "GET /flows/{namespace}/{flowId}",
  role: "viewer",
  input: z.object({ ...flowFields, revision: z.int().min(1).optional().describe("The current one by default.") }),
  output: flowDetail,

  async handle({ revision, ...name }, context) {
    const { service } = context;
    if (revision !== undefined) {
      return detailView(await service.flows.revision(flowKey(name.namespace, name.flowId), revision), [], context);
    }
    const flow = await requireFlow(service, name);
    return detailView(flow, problemsByFlow(service).get(flow.key) ?? [], context);
  },
});

export const listRevisions = defineOperation({
  name: "flows.revisions",
  summary: "Gives every revision of a flow, oldest first, also after the flow was removed.",
  route: "GET /flows/{namespace}/{flowId}/revisions",
  role: "viewer",
  input: z.object(flowFields),
  output: z.array(
    z.object({ revision: z.int(), source: z.string(), savedAt: instant, savedBy: z.string().optional() }),
  ),

  async handle({ namespace, flowId }, context) {
    const key = flowKey(namespace, flowId);
    const history = await context.service.flows.history(key);
    if (history.length === 0) throw notFound("flow", key, "Check its namespace and id.");
    const views = [];
    for (const stored of history) {
      const { revision, savedAt, savedBy } = stored;
      const source = await shownSource(stored, context);
      views.push({ revision, source, savedAt: iso(savedAt), savedBy: savedBy ?? undefined });
    }
    return views;
  },
});

async function shownSource(stored: FlowRevision, context: Context): Promise<string> {
  if (hasRole(context.caller, "admin")) return stored.source;
  const flow = await revisionIfLoadable(context.service, stored);
  // Where a revision no longer loads, there is no telling which of its words are keys.
  return flow ? (await sourceMasker(context, flow)).mask(stored.source) : MASK;
}

export const listProblems = defineOperation({
  name: "flows.problems",
  summary: "Lists the flow files and stored flows that have errors or warnings now.",
  route: "GET /flows/problems",
  role: "viewer",
  input: z.object({}),
  output: listOf(z.object({ file: z.string().optional(), flow: z.string().optional(), problems: z.array(problem) })),

  handle(_input, context) {
    const results = context.service.flows
      .problems()
      .map((report) => ({ ...report, problems: problemsView(report.problems, context) }));
    return wholeList(results);
  },
});
