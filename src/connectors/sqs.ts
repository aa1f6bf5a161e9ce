import type { BatchResultErrorEntry, Message } from "@aws-sdk/client-sqs";
import { TriplineError } from "../model/problem.ts";
import type { Host } from "../plugin/ports.ts";
import { type AwsConnection, awsClientOptions, awsConnectionFields } from "./aws.ts";
import { boundedBatches } from "./bounded-batches.ts";
import { cachedClient, settingsOf } from "./client-cache.ts";
import { cloudRequest } from "./cloud-request.ts";
import { inParallel, slices } from "./in-parallel.ts";
import type { MessageQueue, QueueMessage } from "./queue.ts";

const BATCH_ENTRIES = 10;
// AWS takes 1 MiB in a batch; compatible services keep to the older limit.
const BATCH_BYTES = 256 * 1024;
const SEND_BOUNDS = {
  maxItems: BATCH_ENTRIES,
  maxBytes: BATCH_BYTES,
  sizeOf: ({ body }: OutgoingMessage) => Buffer.byteLength(body),
};
const LONGEST_WAIT_SECONDS = 20;
/** As in `sqs.eu-west-1.`, `sqs-fips.us-east-2.` and the older `eu-west-1.queue.`. */
const REGION_IN_HOST = /(?:^|\.)([a-z]{2,4}(?:-[a-z]+)+-\d+)\./;

export interface ReceiveOptions {
  /** 10 at most, and by default. */
  maxMessages?: number;
  /** 20 at most, and by default. */
  waitSeconds?: number;
  /** The queue's own setting by default. */
  visibilitySeconds?: number;
}

export interface OutgoingMessage {
  body: string;
  groupId?: string;
  deduplicationId?: string;
  delaySeconds?: number;
}

export interface SqsMessage extends QueueMessage {
  groupId: string | undefined;
  /** Binary ones are base64. */
  attributes: Record<string, string>;
}

export interface SqsQueue extends MessageQueue {
  receive(options?: ReceiveOptions): Promise<SqsMessage[]>;
  /** In order, in as few requests as the limits allow. Gives the number sent. */
  send(messages: Iterable<OutgoingMessage> | AsyncIterable<OutgoingMessage>): Promise<number>;
}

/** Without `endpointOverride`, requests go to the host in `queueUrl`. */
export async function openSqs(
  host: Host,
  connection: AwsConnection,
  queueUrl: string,
  signal?: AbortSignal,
): Promise<SqsQueue> {
  const sdk = await import("@aws-sdk/client-sqs");
  const region = REGION_IN_HOST.exec(URL.parse(queueUrl)?.hostname ?? "")?.[1] ?? connection.region;
  const endpointOverride = connection.endpointOverride ?? URL.parse(queueUrl)?.origin;
  const client = await cachedClient(
    host,
    ["sqs", region, endpointOverride, settingsOf(awsConnectionFields, connection)],
    async () =>
      new sdk.SQSClient({
        ...(await awsClientOptions({ ...connection, region, endpointOverride })),
        // Each long poll holds a socket, so a bounded pool would make deletes wait behind them.
        requestHandler: { httpAgent: { maxSockets: Infinity }, httpsAgent: { maxSockets: Infinity } },
      }),
  );
  const limits = { timeout: connection.requestTimeout, signal };

  return {
    async receive({ maxMessages = BATCH_ENTRIES, waitSeconds = LONGEST_WAIT_SECONDS, visibilitySeconds } = {}) {
      const command = new sdk.ReceiveMessageCommand({
        QueueUrl: queueUrl,
        MaxNumberOfMessages: Math.min(maxMessages, BATCH_ENTRIES),
        WaitTimeSeconds: Math.min(waitSeconds, LONGEST_WAIT_SECONDS),
        VisibilityTimeout: visibilitySeconds,
        MessageSystemAttributeNames: ["MessageGroupId"],
        MessageAttributeNames: ["All"],
      });
      const { Messages = [] } = await cloudRequest(
        `read ${queueUrl}`,
        { signal, timeout: limits.timeout + waitSeconds * 1000 },
        (abortSignal) => client.send(command, { abortSignal }),
      );
      return Messages.map(messageOf);
    },

    delete: (messages) =>
      inParallel(slices(messages, BATCH_ENTRIES), 8, async (batch) => {
        const Entries = batch.map(({ receipt }, index) => ({ Id: String(index), ReceiptHandle: receipt }));
        const command = new sdk.DeleteMessageBatchCommand({ QueueUrl: queueUrl, Entries });
        const action = `delete messages from ${queueUrl}`;
        const { Failed } = await cloudRequest(action, limits, (abortSignal) => client.send(command, { abortSignal }));
        refuseFailures(action, Failed);
      }),

    async send(messages) {
      let sent = 0;
      for await (const batch of boundedBatches(messages, SEND_BOUNDS)) {
        const Entries = batch.map((message, index) => ({
          Id: String(index),
          MessageBody: message.body,
          MessageGroupId: message.groupId,
          MessageDeduplicationId: message.deduplicationId,
          DelaySeconds: message.delaySeconds,
        }));
        const command = new sdk.SendMessageBatchCommand({ QueueUrl: queueUrl, Entries });
        const action = `send to ${queueUrl}`;
        const { Failed } = await cloudRequest(action, limits, (abortSignal) => client.send(command, { abortSignal }));
        refuseFailures(action, Failed);
        sent += batch.length;
      }
      return sent;
    },
  };
}

function messageOf({
  MessageId = "",
  Body = "",
  ReceiptHandle = "",
  Attributes,
  MessageAttributes = {},
}: Message): SqsMessage {
  const attributes = Object.entries(MessageAttributes).map(([name, { StringValue, BinaryValue = [] }]) => [
    name,
    StringValue ?? Buffer.from(BinaryValue).toString("base64"),
  ]);
  return {
    id: MessageId,
    body: Body,
    receipt: ReceiptHandle,
    groupId: Attributes?.MessageGroupId,
    attributes: Object.fromEntries(attributes),
  };
}

// SQS answers 200 to a batch and lists the entries that failed.
function refuseFailures(action: string, failures: BatchResultErrorEntry[] = []): void {
  const [first] = failures;
  if (!first) return;
  throw new TriplineError("sqs.batch-failed", {
    problem:
      `Could not ${action}: ${failures.length} of a batch failed with ${first.Code}. ${first.Message ?? ""}`.trim(),
    kind: first.SenderFault ? "invalid" : "unavailable",
  });
}
