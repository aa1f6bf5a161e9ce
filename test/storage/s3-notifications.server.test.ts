import { SQS } from "@aws-sdk/client-sqs";
import { describe, expect, it } from "vitest";
import { startServed } from "../support/http.ts";
import { shared } from "../support/run/shared.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startMinio, webhookArn } from "../support/servers/minio.ts";
import { lacksMinio, s3Bucket, s3Record, uniqueName } from "./support/buckets.ts";
import { HOLD, watching } from "./support/watching.ts";

async function bucketWithQueue() {
  const moto = await shared("moto");
  const bucket = await s3Bucket(moto);
  const sqs = new SQS({ endpoint: moto.endpoint, region: moto.region, credentials: moto.credentials });
  const { QueueUrl } = await sqs.createQueue({ QueueName: uniqueName() });
  const attributes = async () => (await sqs.getQueueAttributes({ QueueUrl, AttributeNames: ["All"] })).Attributes ?? {};
  return {
    bucket,
    arn: (await attributes()).QueueArn,
    trigger: { ...bucket.trigger, poll: false, notifications: { queueUrl: QueueUrl } },
    send: (body: unknown) =>
      sqs.sendMessage({ QueueUrl, MessageBody: typeof body === "string" ? body : JSON.stringify(body) }),
    drained: () =>
      expect
        .poll(attributes)
        .toMatchObject({ ApproximateNumberOfMessages: "0", ApproximateNumberOfMessagesNotVisible: "0" }),
  };
}

describe.skipIf(await lacks("moto"))("notifications through SQS", () => {
  it("run the flow for what the bucket itself announces, and the queue is emptied", async () => {
    const { bucket, arn, trigger, drained } = await bucketWithQueue();
    await bucket.client.putBucketNotificationConfiguration({
      Bucket: bucket.name,
      NotificationConfiguration: { QueueConfigurations: [{ QueueArn: arn, Events: ["s3:ObjectCreated:*"] }] },
    });
    const watch = await watching(trigger);
    await bucket.put("in/q1 a+b.csv", "x");
    await drained();

    expect(await watch.runs()).toEqual(["in/q1 a+b.csv"]);
  });

  it.each([
    ["plain", (message: object) => message],
    ["wrapped by SNS", (message: object) => ({ Type: "Notification", Message: JSON.stringify(message) })],
  ])("that are %s run the good records, and keep the test message and the bad ones", async (_form, wrap) => {
    const { bucket, trigger, send, drained } = await bucketWithQueue();
    for (const key of ["in/q1 a+b.csv", "b"]) await bucket.put(key, "x");
    await send(wrap({ Event: "s3:TestEvent", Bucket: bucket.name }));
    await send("oops");
    const keys = ["in/q1+a%2Bb.csv", "100%", "deleted-meanwhile", "b"];
    await send(
      wrap({ Records: [...keys.map((key) => s3Record(bucket.name, key)), { eventName: "ObjectCreated:Put" }] }),
    );
    const watch = await watching(trigger);
    await drained();

    expect((await watch.runs()).sort()).toEqual(["b", "in/q1 a+b.csv"]);
    expect((await watch.outcomes()).sort()).toEqual([
      "FILTERED",
      "FILTERED",
      "INVALID",
      "INVALID",
      "INVALID",
      "STARTED",
      "STARTED",
    ]);
  });

  it("are deleted while their flow still runs, and a repeat in another message starts nothing", async () => {
    const { bucket, trigger, send, drained } = await bucketWithQueue();
    await bucket.put("a", "x");
    const watch = await watching(trigger, { tasks: [HOLD] });
    for (let delivery = 0; delivery < 2; delivery++) {
      await send(bucket.notification("a"));
      await drained();
    }

    expect(await watch.service.states()).toEqual(["RUNNING"]);
    expect(await watch.outcomes()).toEqual(["STARTED", "DUPLICATE"]);
  });

  it("from EventBridge find the object whether or not its key is encoded", async () => {
    const { bucket, trigger, send, drained } = await bucketWithQueue();
    for (const key of ["a+b", "c d", "plain"]) await bucket.put(key, "x");
    for (const key of ["a+b", "c+d", "plain"]) {
      await send({
        source: "aws.s3",
        "detail-type": "Object Created",
        detail: { bucket: { name: bucket.name }, object: { key } },
      });
    }
    const watch = await watching(trigger);
    await drained();

    expect((await watch.runs()).sort()).toEqual(["a+b", "c d", "plain"]);
  });

  it("show a missing queue in the health, while the listing goes on", async () => {
    const { bucket, trigger } = await bucketWithQueue();
    await bucket.put("a", "x");
    const watch = await watching({
      ...bucket.trigger,
      notifications: { queueUrl: `${trigger.notifications.queueUrl}-gone` },
    });

    await expect.poll(async () => (await watch.health()).lastError).toContain("-gone");
    expect(await watch.runs()).toEqual(["a"]);
  });
});

describe.skipIf(lacksMinio)("MinIO's own webhook", () => {
  it("starts the flow for an upload and for a delete", async () => {
    await using served = await startServed();
    await using minio = await startMinio({
      webhooks: { HOOK: `${served.api.url}/api/v1/executions/webhook/test/flow/secret` },
    });
    const bucket = await s3Bucket(minio);
    const { accessKeyId, secretAccessKey: secretKeyId } = minio.credentials;
    const connection = { endpoint: minio.endpoint, accessKeyId, secretKeyId };
    const keys = { bucket: bucket.name, on: ["CREATE", "DELETE"], poll: false, notifications: { key: "secret" } };
    await served.deploy({ triggers: [{ id: "watch", type: "minio.Trigger", ...connection, ...keys }] });
    await bucket.client.putBucketNotificationConfiguration({
      Bucket: bucket.name,
      NotificationConfiguration: {
        QueueConfigurations: [{ QueueArn: webhookArn("HOOK"), Events: ["s3:ObjectCreated:*", "s3:ObjectRemoved:*"] }],
      },
    });

    await bucket.put("in/q1 a+b.csv", "x");
    await expect.poll(() => served.states()).toEqual(["SUCCESS"]);
    await bucket.remove("in/q1 a+b.csv");
    await expect.poll(() => served.states()).toEqual(["SUCCESS", "SUCCESS"]);
    expect((await served.events()).map(({ data }) => data.objects)).toMatchObject([
      [{ key: "in/q1 a+b.csv", changeType: "CREATE" }],
      [{ key: "in/q1 a+b.csv", changeType: "DELETE" }],
    ]);
  });
});
