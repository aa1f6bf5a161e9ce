// From a notification to the first task, beside a webhook and one look at the object, on MinIO:
// npx tsx bench/storage-latency.ts [EVENTS]. Target: at most twice the webhook's latency plus the look.
import { setTimeout as sleep } from "node:timers/promises";
import { startMinio } from "../test/support/servers/minio.ts";
import { median, printTable, sizeArgument } from "./support/report.ts";
import { startTripline, webhook } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { BUCKET, reachS3, timed } from "./support/storage.ts";

const events = sizeArgument(500);

await using minio = await startMinio();
using sink = await startSink();
const { client, connection } = reachS3(minio);
await client.createBucket({ Bucket: BUCKET });

const tasks = [{ id: "post", type: "core.http.Request", uri: sink.url, method: "POST", body: "ran" }];
const { key } = webhook() as { key: string };
const watcher = { id: "watch", type: "aws.s3.Trigger", bucket: BUCKET, notifications: { key }, ...connection };
await using service = await startTripline({
  flows: [
    { id: "hook", triggers: [webhook()], tasks },
    { id: "watcher", triggers: [watcher], tasks },
  ],
});
await sleep(1000);

async function latency(flowId: string, body: string): Promise<number> {
  await sleep(10);
  const began = performance.now();
  const ran = new Promise<number>((resolve) => {
    sink.onBody = () => resolve(performance.now() - began);
  });
  await (await fetch(service.hookUrl(flowId), { method: "POST", body })).text();
  return ran;
}

const times = { webhook: [] as number[], look: [] as number[], notification: [] as number[] };
for (let index = 0; index < events; index++) {
  const Key = `in/${index}.json`;
  await client.putObject({ Bucket: BUCKET, Key, Body: "{}" });
  const body = JSON.stringify({
    Records: [{ eventName: "ObjectCreated:Put", s3: { bucket: { name: BUCKET }, object: { key: Key } } }],
  });
  times.notification.push(await latency("watcher", body));
  times.webhook.push(await latency("hook", body));
  await sleep(10);
  times.look.push(await timed(() => client.headObject({ Bucket: BUCKET, Key })));
}

printTable(Object.fromEntries(Object.entries(times).map(([name, values]) => [name, { "median ms": median(values) }])));
const allowed = 2 * median(times.webhook) + median(times.look);
console.log(`A notification takes ${(median(times.notification) / allowed).toFixed(2)}x of two webhooks and a look.`);
