import { z } from "zod";
import { triggerVariables } from "../flow/new-execution.ts";
import { triggerOf } from "../intake/bound-trigger.ts";
import { replayEvent as replayStored } from "../intake/starts.ts";
import { OUTCOMES } from "../model/event.ts";
import { splitFlowKey } from "../model/execution.ts";
import { parseJson } from "../model/json.ts";
import { type Masker, maskValue } from "../model/masking.ts";
import type { Data } from "../model/value.ts";
import { type BriefEvent, briefEvents } from "../store/queries/events.ts";
import { briefExecutions } from "../store/queries/executions.ts";
import { eventSearch } from "../store/queries/history.ts";
import { execution } from "./executions/shapes.ts";
import { fullView, revisionIfLoadable } from "./executions/view.ts";
import { data, instant, iso, recordId } from "./fields.ts";
import { requireEvent, requireExecution } from "./find.ts";
import { historyFilter, historyOf, historyPage, searchPage, toHistoryFilter } from "./history.ts";
import { withoutSealed } from "./masks.ts";
import { defineOperation } from "./operation.ts";

const eventId = z.object({ id: recordId.describe("The event's id.") });

export const event = z
  .object({
    id: z.string(),
    namespace: z.string(),
    flowId: z.string(),
    flowRevision: z.int(),
    triggerId: z.string(),
    receivedAt: instant,
    outcome: z.enum(OUTCOMES),
    reason: z.string().optional(),
    executionId: z.string().optional(),
    subject: z.string().optional().describe("What it is about, such as s3://bucket/key."),
  })
  .meta({ id: "Event" });

export type EventView = z.output<typeof event>;

export function eventView(row: BriefEvent, masker: Masker): EventView {
  return {
    id: row.id,
    ...splitFlowKey(row.flow),
    flowRevision: row.revision,
    triggerId: row.triggerId,
    receivedAt: iso(row.receivedAt),
    outcome: row.outcome,
    reason: maskValue(row.reason ?? undefined, masker),
    executionId: row.executionId ?? undefined,
    subject: maskValue(row.subject ?? undefined, masker),
  };
}

export const searchEvents = defineOperation({
  name: "events.search",
  summary: "Lists events with what became of each, newest first.",
  route: "GET /events",
  role: "viewer",
  input: z.object({
    ...historyFilter,
    outcome: z.array(z.enum(OUTCOMES)).optional().describe("With any of these outcomes."),
    ...historyPage("receivedAt"),
  }),
  output: historyOf(event),

  async handle(input, context) {
    const filter = await toHistoryFilter(input, context);
    const outcomes = input.outcome?.length ? input.outcome : undefined;
    const { ids, ...totals } = await searchPage(context, eventSearch({ ...filter, outcomes }), input);
    const rows = await briefEvents(context.service.store.read, ids);
    return { results: rows.map((row) => eventView(row, context)), ...totals, since: filter.since };
  },
});

export const getEvent = defineOperation({
  name: "events.get",
  summary: "Gives an event with its data.",
  route: "GET /events/{id}",
  role: "viewer",
  input: eventId,
  output: event.extend({ variables: data.describe("What templates see as `trigger`.") }),

  async handle({ id }, context) {
    const { service } = context;
    const row = await requireEvent(service, id);
    const trigger = triggerOf(await revisionIfLoadable(service, row), row.triggerId);
    // Its trigger may have made a SECRET input of some of it.
    const [started] = await briefExecutions(service.store.read, row.executionId ? [row.executionId] : []);
    const masker = withoutSealed(service, started?.particulars ?? "", [row.flow], context);
    return {
      ...eventView(row, masker),
      variables: maskValue(triggerVariables(trigger, parseJson(row.data) as Data), masker),
    };
  },
});

export const replayEvent = defineOperation({
  name: "events.replay",
  summary: "Starts a new execution from a stored event, on the current revision and past filters and deduplication.",
  route: "POST /events/{id}/replay",
  role: "operator",
  input: eventId,
  output: execution,

  async handle({ id }, context) {
    const { service, caller } = context;
    if (service.store.shared) await service.flows.catchUp();
    const { executionId = "" } = await replayStored(service, await requireEvent(service, id), {
      startedBy: caller.name,
    });
    return fullView(context, await requireExecution(service, executionId));
  },
});

export const eventOperations = [searchEvents, getEvent, replayEvent];
