import { SQS } from "@aws-sdk/client-sqs";
import { Kafka, logLevel, type Message, Partitioners } from "kafkajs";
import { describe, expect, it } from "vitest";
import { uniqueName } from "../storage/support/buckets.ts";
import { shared } from "../support/run/shared.ts";
import { lacks } from "../support/servers/lacks.ts";
import { serve } from "./support.ts";

async function topicWith(messages: Message[]) {
  const { broker } = await shared("kafka");
  const topic = uniqueName();
  const kafka = new Kafka({ brokers: [broker], logLevel: logLevel.NOTHING });
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  await producer.connect();
  await producer.send({ topic, messages });
  await producer.disconnect();
  return { env: { ENV_KAFKA_BROKERS: broker, ENV_TOPIC: topic } };
}

const numbered = (length: number) => Array.from({ length }, (_, n) => ({ n }));

describe.skipIf(await lacks("kafka"))("with Kafka", () => {
  it("sends records in one batch", async () => {
    const topic = await topicWith(numbered(500).map((value) => ({ value: JSON.stringify(value) })));

    const { succeeds, bodies } = await serve("kafka_in_batches", topic);

    await succeeds();
    expect(bodies("/clicks")).toEqual([numbered(500)]);
  });

  it("applies each account's records in order", async () => {
    const records = numbered(5).flatMap((value) => ["a", "b"].map((key) => ({ key, value: JSON.stringify(value) })));

    const { succeeds, bodies } = await serve("kafka_in_order_per_key", await topicWith(records));

    await succeeds(10);
    expect([bodies("/accounts/a"), bodies("/accounts/b")]).toEqual([numbered(5), numbered(5)]);
  });
});

it.skipIf(await lacks("moto"))("passes on an SQS message", async () => {
  const { endpoint, region, credentials } = await shared("moto");
  const sqs = new SQS({ endpoint, region, credentials });
  const { QueueUrl = "" } = await sqs.createQueue({ QueueName: uniqueName() });
  await sqs.sendMessage({ QueueUrl, MessageBody: '{"email": "a@example.com"}' });
  const keys = { accessKeyId: credentials.accessKeyId, secretKeyId: credentials.secretAccessKey };

  const { succeeds, bodies } = await serve("sqs_within_a_rate_limit", {
    env: { ENV_QUEUE_URL: QueueUrl },
    connections: { "aws.sqs": { endpointOverride: endpoint, region, ...keys } },
  });

  await succeeds();
  expect(bodies("/contacts")).toEqual([{ email: "a@example.com" }]);
});
