import { setTimeout as pause } from "node:timers/promises";
import { z } from "zod";
import { checkAwsConnection } from "../../connectors/aws.ts";
import { openSqs, type SqsMessage } from "../../connectors/sqs.ts";
import { readBody, sqsReadConfig } from "../../connectors/sqs-reading.ts";
import { duration } from "../../plugin/fields.ts";
import { defineTrigger, hasRoom, type SourceEvent } from "../../plugin/trigger.ts";

const FULL_PAUSE_MS = 250;

export const sqsRealtimeTrigger = defineTrigger({
  type: "aws.sqs.RealtimeTrigger",
  summary: "Starts a flow for each message of an SQS queue.",
  config: sqsReadConfig.extend({
    waitTime: duration().prefault("PT20S").describe("How long one request waits for messages, from PT1S to PT20S."),
    maxNumberOfMessage: z.int().min(1).max(10).default(10).describe("Most messages in one request."),
  }),
  event: z.object({
    data: z.unknown().describe("The message's body, as `serdeType` reads it."),
    messageId: z.string().describe("Its id."),
    groupId: z.string().optional().describe("Its group, in a FIFO queue."),
    attributes: z.record(z.string(), z.string()).describe("Its attributes. Binary ones are base64."),
  }),
  examples: [
    {
      title: "Handle each order",
      config: { queueUrl: "https://sqs.eu-central-1.amazonaws.com/123456789012/orders", serdeType: "JSON" },
    },
  ],
  check: checkAwsConnection,
  concurrent: true,
  listensOnEveryNode: true,
  source: ({ queueUrl }) => queueUrl,

  async listen(context) {
    const { config, host, signal, emit, healthy } = context;
    const queue = await openSqs(host, config, config.queueUrl, signal);
    const eventOf = (message: SqsMessage): SourceEvent => {
      const { id, groupId, attributes } = message;
      const { value, error } = readBody(message, config.serdeType, host);
      const event = { identity: id, subject: id, data: { data: value, messageId: id, groupId, attributes } };
      return error ? { ...event, refusal: { outcome: "INVALID", reason: error } } : event;
    };

    // The first request does not wait, so the health is known at once.
    let waitSeconds = 0;
    while (!signal.aborted) {
      if (!(await hasRoom(context))) {
        await pause(FULL_PAUSE_MS);
        continue;
      }
      const wanted = {
        maxMessages: config.maxNumberOfMessage,
        visibilitySeconds: config.visibilityTimeout,
        waitSeconds,
      };
      const messages = await queue.receive(wanted);
      if (messages.length > 0) await emit(messages.map(eventOf));
      if (config.autoDelete) await queue.delete(messages);
      healthy();
      waitSeconds = Math.max(1, Math.round(config.waitTime / 1000));
    }
  },
});
