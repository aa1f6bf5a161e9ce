import { hash } from "node:crypto";
import { z } from "zod";
import { checkAwsConnection } from "../../connectors/aws.ts";
import { anyValue, messagesField, messagesIn } from "../../connectors/message-source.ts";
import { type OutgoingMessage, openSqs } from "../../connectors/sqs.ts";
import { sqsQueueConfig } from "../../connectors/sqs-reading.ts";
import { textOf } from "../../model/json.ts";
import { defineTask } from "../../plugin/task.ts";

const optionalText = anyValue.optional().transform((value) => (value == null ? undefined : textOf(value)));

const message = z.strictObject({
  data: anyValue.refine((data) => data != null && data !== "", "it is missing or empty").transform(textOf),
  groupId: optionalText,
  deduplicationId: optionalText,
  delaySeconds: z.coerce.number().int().min(0).max(900).optional(),
});

export const sqsPublish = defineTask({
  type: "aws.sqs.Publish",
  summary: "Sends messages to an SQS queue.",
  config: sqsQueueConfig.extend({
    from: messagesField.describe(
      "A message, a list of them or a row file's URI. Each has `data`, and may have `groupId`, `deduplicationId` and `delaySeconds`.",
    ),
  }),
  output: z.object({ messagesCount: z.int().describe("How many messages were sent.") }),
  examples: [
    {
      title: "Pass an order on, in its customer's order",
      config: {
        queueUrl: "https://sqs.eu-central-1.amazonaws.com/123456789012/orders.fifo",
        from: { data: "{{ trigger.body }}", groupId: "{{ trigger.body.customer }}" },
      },
    },
  ],
  check: checkAwsConnection,

  async run({ config, host, files, info, signal }) {
    async function* outgoing(): AsyncGenerator<OutgoingMessage> {
      let number = 0;
      for await (const { data, ...others } of messagesIn(config.from, { files, host }, message)) {
        // A FIFO queue then drops what a retry or a restart sends again.
        const own = config.queueUrl.endsWith(".fifo")
          ? hash("sha256", `${info.taskRunId} ${number++} ${data}`)
          : undefined;
        yield { ...others, body: data, deduplicationId: others.deduplicationId ?? own };
      }
    }
    const queue = await openSqs(host, config, config.queueUrl, signal);
    return { messagesCount: await queue.send(outgoing()) };
  },
});
