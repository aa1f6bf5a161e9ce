import { z } from "zod";
import { toJson } from "../../model/json.ts";
import { defineTrigger, type SourceEvent } from "../../plugin/trigger.ts";
import { advancedFilter, passes } from "./advanced-filters.ts";
import { answerDelivery } from "./answer.ts";
import { type BadEvent, eventsIn, type GridEvent, handshake } from "./delivery.ts";

const config = z.strictObject({
  key: z.string().min(1).describe("The last part of the trigger's URL. Keep it secret."),
  eventTypes: z
    .array(z.string())
    .optional()
    .describe("Only events of these types, in any letter case. `All` means any, as in Event Grid."),
  subjectBeginsWith: z.string().default("").describe("Only subjects that start with this."),
  subjectEndsWith: z.string().default("").describe("Only subjects that end with this."),
  isSubjectCaseSensitive: z.boolean().default(false).describe("Whether the two subject filters heed letter case."),
  advancedFilters: z.array(advancedFilter).default([]).describe("Event Grid's advanced filters. All must hold."),
  enableAdvancedFilteringOnArrays: z
    .boolean()
    .default(false)
    .describe("Lets an advanced filter test each element of an array."),
});

type Config = z.output<typeof config>;

export const eventGridTrigger = defineTrigger({
  type: "azure.eventgrid.Trigger",
  notInKestra: true,
  summary: "Starts a flow once for each Event Grid event or CloudEvent that is pushed to it.",
  config,
  event: z.object({
    event: z.record(z.string(), z.unknown()).describe("The event as delivered. Its payload is `event.data`."),
  }),
  examples: [
    {
      title: "Handle large orders from Europe",
      config: {
        key: "{{ secret('ORDERS_HOOK') }}",
        eventTypes: ["Shop.OrderPlaced"],
        subjectBeginsWith: "/orders/eu/",
        advancedFilters: [{ key: "data.total", operatorType: "NumberGreaterThan", value: 1000 }],
      },
    },
  ],
  concurrent: true,
  pushKey: ({ key }) => key,

  receive: (context) =>
    answerDelivery(context, handshake, (document) =>
      context.emit(eventsIn(document).map((event) => sourceEvent(event, context.config))),
    ),
});

function sourceEvent(event: GridEvent | BadEvent, config: Config): SourceEvent {
  const data = { event: event.content };
  if ("problem" in event) return { data, refusal: { outcome: "INVALID", reason: event.problem } };
  const reason = unmetFilter(event, config);
  return {
    identity: JSON.stringify([event.source, event.id]),
    subject: event.subject || undefined,
    data,
    refusal: reason ? { outcome: "FILTERED", reason } : undefined,
  };
}

function unmetFilter({ type, subject, content }: GridEvent, config: Config): string | undefined {
  const { eventTypes = [], subjectBeginsWith: start, subjectEndsWith: end } = config;
  const folded = (text: string): string => (config.isSubjectCaseSensitive ? text : text.toLowerCase());
  const isWanted = (wanted: string): boolean => wanted === "All" || wanted.toLowerCase() === type.toLowerCase();
  if (eventTypes.length > 0 && !eventTypes.some(isWanted)) {
    return `Its type is not among the eventTypes ${eventTypes.join(", ")}.`;
  }
  if (!folded(subject).startsWith(folded(start))) return `Its subject does not begin with "${start}".`;
  if (!folded(subject).endsWith(folded(end))) return `Its subject does not end with "${end}".`;
  const unmet = config.advancedFilters.find(
    (filter) => !passes(content, filter, config.enableAdvancedFilteringOnArrays),
  );
  return unmet && `It does not pass the advanced filter ${toJson(unmet)}.`;
}
