import { z } from "zod";
import { createDecoder } from "../../connectors/kafka/decode.ts";
import { Drain, rowOf } from "../../connectors/kafka/drain.ts";
import { checkRead, pollFields, readConfig } from "../../connectors/kafka/fields.ts";
import { readMarks, Subscription } from "../../connectors/kafka/subscription.ts";
import { duration } from "../../plugin/fields.ts";
import type { EventFiles } from "../../plugin/ports.ts";
import { defineTrigger, hasRoom, type SourceContext, type SourceEvent } from "../../plugin/trigger.ts";
import { rowFileEvent, undecodedEvents } from "../row-file-event.ts";
import { openingOf, sourceOf } from "./opening.ts";

const config = readConfig.extend({
  ...pollFields,
  interval: duration().prefault("PT60S").describe("The time between polls."),
});

type Context = SourceContext<z.output<typeof config>>;

export const kafkaTrigger = defineTrigger({
  type: "kafka.Trigger",
  summary: "Polls a Kafka topic, and starts a flow with a file of the new records.",
  config,
  event: z.object({
    messagesCount: z.int().describe("How many records there are."),
    uri: z.string().describe("A row file. Each row has the fields that `kafka.RealtimeTrigger` gives."),
  }),
  examples: [
    {
      title: "Load new orders every five minutes",
      config: { topic: "orders", properties: { "bootstrap.servers": "kafka:9092" }, interval: "PT5M" },
    },
  ],
  check: checkRead,
  concurrent: false,
  source: sourceOf,
  pollInterval: ({ interval }) => interval,

  poll: (context) => Subscription.use(openingOf(context), (subscription) => pollOnce(context, subscription)),
});

async function pollOnce(context: Context, subscription: Subscription): Promise<void> {
  const { config, host, files, signal, emit, healthy } = context;
  const assignment = await subscription.persist(() => subscription.assign());
  const drain = new Drain(subscription, assignment, createDecoder(config, host, signal), config);
  const events = (await hasRoom(context)) ? await eventsOf(drain, files) : [];
  if (drain.reached.size > 0) {
    await emit(events, readMarks(drain.reached));
    // Assigning again is what takes stored offsets to the group, here as after a crash.
    await subscription.persist(() => subscription.assign());
  }
  const lag = await subscription.persist(() => subscription.lag(assignment.all));
  healthy({ lag, warning: subscription.warning(assignment.all) });
}

async function eventsOf(drain: Drain, files: EventFiles): Promise<SourceEvent[]> {
  const good = await rowFileEvent(files, drain.rows(), "messagesCount");
  const undecoded = drain.undecoded.map((decoded) => ({ value: rowOf(decoded), error: decoded.error }));
  return [...(good ? [good] : []), ...(await undecodedEvents(files, undecoded, "messagesCount"))];
}
