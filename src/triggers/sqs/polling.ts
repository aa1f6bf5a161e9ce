import { z } from "zod";
import { checkAwsConnection } from "../../connectors/aws.ts";
import { openSqs } from "../../connectors/sqs.ts";
import { type Round, SqsPoll, sqsPollConfig } from "../../connectors/sqs-reading.ts";
import { duration } from "../../plugin/fields.ts";
import type { EventFiles } from "../../plugin/ports.ts";
import { defineTrigger, hasRoom, type SourceEvent } from "../../plugin/trigger.ts";
import { rowFileEvent, undecodedEvents } from "../row-file-event.ts";

export const sqsTrigger = defineTrigger({
  type: "aws.sqs.Trigger",
  summary: "Polls an SQS queue, and starts a flow with a file of its messages.",
  config: sqsPollConfig.extend({ interval: duration().prefault("PT60S").describe("The time between polls.") }),
  event: z.object({
    count: z.int().describe("How many messages there are."),
    uri: z.string().describe("A row file with one message's body to a row."),
  }),
  examples: [
    {
      title: "Up to 500 messages a minute",
      config: { queueUrl: "https://sqs.eu-central-1.amazonaws.com/123456789012/orders", maxRecords: 500 },
    },
  ],
  check: checkAwsConnection,
  concurrent: false,
  source: ({ queueUrl }) => queueUrl,
  pollInterval: ({ interval }) => interval,

  async poll(context) {
    const { config, host, files, signal, emit, seen } = context;
    const poll = new SqsPoll(await openSqs(host, config, config.queueUrl, signal), config, host, seen);
    while (await hasRoom(context)) {
      const round = poll.round();
      const events = await eventsOf(round, files);
      if (events.length > 0) await emit(events);
      await poll.settle(round.receipts);
      if (!round.mayHaveMore) return;
    }
  },
});

async function eventsOf({ rows, decoded, undecoded }: Round, files: EventFiles): Promise<SourceEvent[]> {
  const good = await rowFileEvent(files, rows, "count");
  return [...(good ? [{ ...good, covers: decoded }] : []), ...(await undecodedEvents(files, undecoded, "count"))];
}
