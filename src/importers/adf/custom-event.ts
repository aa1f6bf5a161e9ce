import { literal, literalValue } from "../literal.ts";
import { missing } from "./fields.ts";
import { type TriggerKind, unlessEmpty } from "./kind.ts";
import { single } from "./terms.ts";

const ENVELOPE = ["id", "topic", "subject", "eventType", "eventTime", "data", "dataVersion", "metadataVersion"];

export const customEventTrigger: TriggerKind = {
  variables: Object.fromEntries([
    ["triggerbody().event", single("trigger.event")],
    ...ENVELOPE.map((key) => [`triggerbody().event.${key.toLowerCase()}`, single(`trigger.event.${key}`)]),
  ]),

  convert(given, { draft }) {
    const textAt = (key: string): string | undefined => literal(given.text(key) ?? "") || undefined;
    const filters = given.children("advancedFilters").map((filter) => ({
      key: literal(filter.required("key")),
      operatorType: literal(filter.required("operatorType")),
      values: literalValue([...filter.list("value"), ...filter.list("values")]),
    }));
    draft.warn(
      "import.needs-subscription",
      `No event arrives until the topic ${given.text("scope") ?? "it listens to"} is told of this flow.`,
      "Deploy the flow with its trigger enabled, then subscribe its webhook URL to the topic.",
    );
    return {
      id: "event",
      type: "azure.eventgrid.Trigger",
      key: draft.secret(`${draft.id}_hook`),
      eventTypes: literalValue(unlessEmpty(given.list("events")) ?? missing("events")),
      subjectBeginsWith: textAt("subjectBeginsWith"),
      subjectEndsWith: textAt("subjectEndsWith"),
      advancedFilters: unlessEmpty(filters),
    };
  },
};
