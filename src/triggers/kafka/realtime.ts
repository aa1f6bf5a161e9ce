import { z } from "zod";
import { createDecoder, type Decoded } from "../../connectors/kafka/decode.ts";
import { checkRead, readConfig } from "../../connectors/kafka/fields.ts";
import { follow, type Sink } from "../../connectors/kafka/follow.ts";
import { Subscription } from "../../connectors/kafka/subscription.ts";
import { defineTrigger, hasRoom, type SourceEvent } from "../../plugin/trigger.ts";
import { openingOf, sourceOf } from "./opening.ts";
import { paced } from "./pacing.ts";

const headers = z.array(z.record(z.string(), z.string()));

export const kafkaRealtimeTrigger = defineTrigger({
  type: "kafka.RealtimeTrigger",
  summary: "Starts a flow for each record of a Kafka topic.",
  config: readConfig,
  event: z.object({
    key: z.unknown().describe("The record's key, as `keyDeserializer` reads it."),
    value: z.unknown().describe("Its value, as `valueDeserializer` reads it. Null for a tombstone."),
    topic: z.string().describe("Its topic."),
    partition: z.int().describe("Its partition."),
    offset: z.int().describe("Its offset."),
    timestamp: z.string().describe("Its time."),
    headers: headers.describe("Its headers, each a map with one entry."),
    keyBase64: z.string().optional().describe("The key's bytes, when it is given as text but is not UTF-8."),
    valueBase64: z.string().optional().describe("Likewise for the value."),
    headersBase64: headers.optional().describe("Likewise for all the headers, when one is not UTF-8."),
  }),
  examples: [
    {
      title: "Handle each order",
      config: { topic: "orders", properties: { "bootstrap.servers": "kafka:9092" }, valueDeserializer: "JSON" },
    },
  ],
  check: checkRead,
  concurrent: true,
  listensOnEveryNode: true,
  source: sourceOf,

  async listen(context) {
    const { config, host, signal, emit, healthy } = context;
    const decode = createDecoder(config, host, signal);
    const emitPaced = paced(emit);
    const sink: Sink = {
      hasRoom: () => hasRoom(context),
      take: async (partition, records) => emitPaced((await decode(partition, records)).map(eventOf)),
      status: healthy,
    };
    await Subscription.use(openingOf(context), (subscription) => follow(subscription, sink, signal));
  },
});

function eventOf({ data, error, filteredBy }: Decoded): SourceEvent {
  const serial = { stream: `${data.topic}/${data.partition}`, number: data.offset, stamp: data.timestamp };
  const event: SourceEvent = { serial, data };
  if (filteredBy) event.refusal = { outcome: "FILTERED", reason: `It did not pass headerFilters.${filteredBy}` };
  else if (error) event.refusal = { outcome: "INVALID", reason: error };
  return event;
}
