import { randomUUID } from "node:crypto";
import { SQS } from "@aws-sdk/client-sqs";
import { describe, expect, it } from "vitest";
import { parseIon } from "../../src/model/ion.ts";
import { startHttpServer } from "../support/http-server.ts";
import { runOnce, storedFile } from "../support/one-task.ts";
import { shared } from "../support/run/shared.ts";
import { startFaultProxy } from "../support/servers/fault-proxy.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startService, type TestService } from "../support/service.ts";

async function newQueue({ fifo = false } = {}) {
  const { endpoint, region, credentials, port } = await shared("moto");
  const client = new SQS({ endpoint, region, credentials });
  const { QueueUrl } = await client.createQueue({
    QueueName: `${randomUUID()}${fifo ? ".fifo" : ""}`,
    Attributes: fifo ? { FifoQueue: "true" } : {},
  });
  return {
    port,
    keys: {
      queueUrl: QueueUrl,
      region,
      accessKeyId: credentials.accessKeyId,
      secretKeyId: credentials.secretAccessKey,
    },
    send: (MessageBody: string, others = {}) => client.sendMessage({ QueueUrl, MessageBody, ...others }),
    async size() {
      const { Attributes = {} } = await client.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] });
      return Number(Attributes.ApproximateNumberOfMessages) + Number(Attributes.ApproximateNumberOfMessagesNotVisible);
    },
  };
}

const rowsOf = async (service: TestService, uri: string) => parseIon(String(await storedFile(service, uri)));

describe.skipIf(await lacks("moto"))("SQS", () => {
  it("runs each message once even when deleting it fails, and keeps one that is not JSON", async () => {
    const queue = await newQueue();
    await using proxy = await startFaultProxy(queue.port);
    await queue.send('{"n":1}', { MessageAttributes: { via: { DataType: "String", StringValue: "test" } } });
    await queue.send("oops");
    const lost = proxy.dropBefore("DeleteMessageBatch").then(proxy.cut);

    await using service = await startService();
    const keys = {
      ...queue.keys,
      endpointOverride: `http://127.0.0.1:${proxy.port}`,
      visibilityTimeout: 1,
      waitTime: "PT1S",
    };
    await service.deploy({ triggers: [{ id: "read", type: "aws.sqs.RealtimeTrigger", ...keys, serdeType: "JSON" }] });
    await lost;
    await expect.poll(async () => (await service.trigger("read")).failingSince).not.toBeNull();
    proxy.heal();

    await expect.poll(queue.size).toBe(0);
    expect((await service.events()).slice(0, 3)).toMatchObject([
      { outcome: "STARTED", data: { data: { n: 1 }, attributes: { via: "test" } } },
      { outcome: "INVALID", reason: expect.stringMatching(/is not JSON/), data: { data: "oops" } },
      { outcome: "DUPLICATE" },
    ]);
    expect(await service.executions()).toHaveLength(1);
  });

  it("polls messages into files, and leaves out those that come back", async () => {
    const queue = await newQueue();
    await queue.send("a");
    await queue.send("b");
    await using service = await startService();
    const trigger = { id: "read", type: "aws.sqs.Trigger", ...queue.keys, interval: "PT0.1S", visibilityTimeout: 3 };
    await service.deploy({ triggers: [{ ...trigger, autoDelete: false }] });
    await expect.poll(() => service.events()).toHaveLength(1);
    await service.deploy({ triggers: [trigger] });
    await queue.send("c");

    await expect.poll(queue.size).toBe(0);
    const files = await Promise.all((await service.events()).map(({ data }) => rowsOf(service, data.uri)));
    expect(files).toEqual([["a", "b"], ["c"]]);
  });

  it("publishes to a FIFO queue and consumes it in order, past the ten that it gives at once", async () => {
    const queue = await newQueue({ fifo: true });
    const bodies = Array.from({ length: 25 }, (_, n) => ({ n: n % 20 }));
    const { out, service, task } = await runOnce([
      { id: "send", type: "aws.sqs.Publish", ...queue.keys, from: bodies.map((data) => ({ data, groupId: "one" })) },
      { type: "aws.sqs.Consume", ...queue.keys, serdeType: "JSON", maxRecords: 24 },
    ]);
    expect([task("send")?.outputs, out.count]).toEqual([{ messagesCount: 25 }, 24]);
    expect(await rowsOf(service, out.uri)).toEqual(bodies.slice(0, 24));
    expect(await queue.size()).toBe(1);
  });

  it.each([
    ["sqs.eu-west-1.amazonaws.com", "eu-west-1"],
    ["sqs-fips.us-gov-west-1.amazonaws.com", "us-gov-west-1"],
    ["eu-west-1.queue.amazonaws.com", "eu-west-1"],
    ["sqs.internal.example", "eu-north-1"],
  ])("signs for a queue at %s in %s", async (host, region) => {
    const { url, requests } = await startHttpServer((response) => response.end('{"Successful": []}'));
    const keys = { endpointOverride: url, region: "eu-north-1", accessKeyId: "a", secretKeyId: "b" };
    await runOnce({ type: "aws.sqs.Publish", ...keys, queueUrl: `https://${host}/1/orders`, from: { data: "a" } });

    expect(requests[0].headers.authorization).toContain(`/${region}/sqs/`);
  });

  it("says which message it cannot publish, and deletes none that it could not consume", async () => {
    const queue = await newQueue();
    const published = await runOnce({ type: "aws.sqs.Publish", ...queue.keys, from: [{ data: "a" }, { body: "b" }] });
    expect(published.error).toContain('Message 2 of "from"');

    await queue.send("oops");
    expect((await runOnce({ type: "aws.sqs.Consume", ...queue.keys, serdeType: "JSON" })).error).toContain(
      "is not JSON",
    );
    expect(await queue.size()).toBe(1);
  });
});
