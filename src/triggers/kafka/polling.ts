import { z } from "zod";
import { createDecoder } from "../../connectors/kafka/decode.ts";
import { Drain, rowOf } from "../../connectors/kafka/drain.ts";
import { checkRead, pollFields, readConfig } from "../../connectors/kafka/fields.ts";
import { readMarks } from "../../connectors/kafka/subscription.ts";
import { duration } from "../../plugin/fields.ts";
import { defineTrigger, hasRoom, type SourceEvent } from "../../plugin/trigger.ts";
import { rowFileEvent } from "../row-file-event.ts";
import { sourceOf, subscribe } from "./subscribe.ts";

export const kafkaTrigger = defineTrigger({
  type: "kafka.Trigger",
  summary: "Polls a Kafka topic, and starts a flow with a file of the new records.",
  config: readConfig.extend({
    ...pollFields,
    interval: duration().prefault("PT60S").describe("The time between polls."),
  }),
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

  async poll(context) {
    const { config, host, files, signal, emit } = context;
    await using subscription = await subscribe(context);
    const assignment = await subscription.persist(() => subscription.assign());

    if (await hasRoom(context)) {
      const drain = new Drain(subscription, assignment, createDecoder(config, host, signal), config);
      const good = await rowFileEvent(files, drain.rows(), "messagesCount");
      const bad = await rowFileEvent(files, drain.undecoded.map(rowOf), "messagesCount");
      const reason = `${drain.undecoded.length} of a poll's records could not be decoded. ${drain.undecoded[0]?.error}`;
      const events: (SourceEvent | undefined)[] = [good, bad && { ...bad, refusal: { outcome: "INVALID", reason } }];
      if (drain.reached.size > 0) {
        await emit(
          events.filter((event) => event !== undefined),
          readMarks(drain.reached),
        );
        // Assigning again is what takes stored offsets to the group, here as after a crash.
        await subscription.persist(() => subscription.assign());
      }
    }
    const lag = await subscription.persist(() => subscription.lag(assignment.all));
    context.healthy({ lag, warning: subscription.warning(assignment.all) });
  },
});
