import { z } from "zod";
import type { Data } from "../../model/value.ts";
import { data, triggerFields } from "../fields.ts";
import { requireTrigger } from "../find.ts";
import { flowFilter, isInFlowFilter } from "../history.ts";
import { listOf, pageFields, pageOf, type SortKeys, sortedBy, sortField } from "../lists.ts";
import { defineOperation } from "../operation.ts";
import { HEALTHS, type NamedTrigger, triggerHealths, triggerStatus } from "./status.ts";
import { trigger, triggerView, triggerViews } from "./view.ts";

const SORT_KEYS: SortKeys<NamedTrigger> = {
  namespace: ({ flow }) => flow.namespace,
  flowId: ({ flow }) => flow.id,
  triggerId: ({ trigger }) => trigger.id,
};

export const listTriggers = defineOperation({
  name: "triggers.list",
  summary: "Lists triggers with their health.",
  route: "GET /triggers",
  aliases: ["GET /triggers/search"],
  role: "viewer",
  input: z.object({
    ...flowFilter,
    health: z.array(z.enum(HEALTHS)).optional().describe("With any of these."),
    q: z.string().optional().describe("Text in the flow's name, or the trigger's id or type."),
    sort: sortField(SORT_KEYS),
    ...pageFields,
    size: pageFields.size.default(1000),
  }),
  output: listOf(trigger),

  async handle(input, context) {
    const text = input.q?.toLowerCase() ?? "";
    const flows = context.service.flows.all().filter(({ key }) => isInFlowFilter(key, input));
    const matching = (await triggerHealths(context.service, flows)).filter(
      ({ flow, trigger, health }) =>
        (!input.health?.length || input.health.includes(health)) &&
        (text === "" || `${flow.key}/${trigger.id} ${trigger.definition.type}`.toLowerCase().includes(text)),
    );
    const { results, total } = pageOf(sortedBy(matching, SORT_KEYS, input.sort), input);
    return { results: await triggerViews(results, context), total };
  },
});

export const getTrigger = defineOperation({
  name: "triggers.get",
  summary: "Gives one trigger.",
  route: "GET /triggers/{namespace}/{flowId}/{triggerId}",
  role: "viewer",
  input: z.object(triggerFields),
  output: trigger.extend({ eventSchema: data.describe("The JSON Schema of what it gives templates as `trigger`.") }),

  async handle(input, context) {
    const { flow, trigger } = await requireTrigger(context.service, input);
    const view = await triggerView(await triggerStatus(context.service, flow, trigger), context);
    return { ...view, eventSchema: z.toJSONSchema(trigger.definition.event, { unrepresentable: "any" }) as Data };
  },
});
