// Objects that land together, from MinIO to a sink, beside a script that lists them and POSTs each key with fetch,
// 64 at a time, storing nothing: npx tsx bench/storage-burst.ts [OBJECTS]. Target: at least as fast.
import { paginateListObjectsV2 } from "@aws-sdk/client-s3";
import { inParallel } from "../src/connectors/in-parallel.ts";
import { startMinio } from "../test/support/servers/minio.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { startTripline } from "./support/service.ts";
import { startSink } from "./support/sink.ts";
import { BUCKET, pollAfter, reachS3, setPaused, timed } from "./support/storage.ts";
import { cpuMs } from "./support/usage.ts";

const objects = sizeArgument(10_000);

await using minio = await startMinio();
using sink = await startSink();
const { client, connection } = reachS3(minio);
await client.createBucket({ Bucket: BUCKET });

const flow = {
  id: "watcher",
  triggers: [{ id: "watch", type: "aws.s3.Trigger", bucket: BUCKET, allowConcurrent: true, ...connection }],
  tasks: [{ id: "post", type: "core.http.Request", uri: sink.url, method: "POST", body: "{{ trigger.object.key }}" }],
};
await using service = await startTripline({ flows: [flow] });
await pollAfter(service);
await setPaused(service, true);
await inParallel(Array(objects).keys(), 32, (index) =>
  client.putObject({ Bucket: BUCKET, Key: `in/${index}.json`, Body: "{}" }),
);

async function* listedKeys(): AsyncGenerator<string | undefined> {
  for await (const page of paginateListObjectsV2({ client }, { Bucket: BUCKET }))
    yield* page.Contents?.map(({ Key }) => Key) ?? [];
}

async function measure(pid: number, start: () => Promise<unknown>): Promise<{ ms: number; "CPU ms": number }> {
  const received = new Set<string>();
  const all = new Promise<void>((resolve) => {
    sink.onBody = (key) => received.add(key).size === objects && resolve();
  });
  const cpuBefore = cpuMs([pid]);
  const ms = await timed(() => Promise.all([start(), all]));
  return { ms, "CPU ms": cpuMs([pid]) - cpuBefore };
}

// So that neither side pays for MinIO's first, cold listing.
for await (const _key of listedKeys());
const script = await measure(process.pid, () =>
  inParallel(listedKeys(), 64, async (body) => (await fetch(sink.url, { method: "POST", body })).text()),
);
const ours = await measure(service.pid, () => setPaused(service, false));

printTable({ "Plain script": script, Tripline: ours });
console.log(`${objects} objects: Tripline is ${(script.ms / ours.ms).toFixed(2)}x as fast as the script.`);
