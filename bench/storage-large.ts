// One large object is downloaded, uploaded and moved on MinIO: npx tsx bench/storage-large.ts [MIB].
// Target: under 150 MiB of added memory. At full size it needs 24 GiB of free disk, and takes a few minutes.
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { mapInParallel } from "../src/connectors/in-parallel.ts";
import { startMinio } from "../test/support/servers/minio.ts";
import { printTable, sizeArgument } from "./support/report.ts";
import { startTripline } from "./support/service.ts";
import { BUCKET, pollAfter, reachS3, timed } from "./support/storage.ts";
import { memoryMiB } from "./support/usage.ts";

const MiB = 1024 * 1024;
const PART_MIB = 64;
const parts = Math.ceil(sizeArgument(6 * 1024) / PART_MIB);

await using minio = await startMinio();
const { client, connection } = reachS3(minio);
await client.createBucket({ Bucket: BUCKET });

const where = { bucket: BUCKET, ...connection };
const watch = { prefix: "in/", interval: "PT1S", action: "MOVE", moveTo: { key: "done/" } };
const flow = {
  id: "watcher",
  triggers: [{ id: "watch", type: "aws.s3.Trigger", ...where, ...watch }],
  tasks: [
    { id: "download", type: "aws.s3.Download", ...where, key: "{{ trigger.object.key }}" },
    { id: "upload", type: "aws.s3.Upload", ...where, key: "copy", from: "{{ outputs.download.uri }}" },
  ],
};
await using service = await startTripline({ flows: [flow] });
await pollAfter(service);

const upload = { Bucket: BUCKET, Key: "in/large" };
const { UploadId } = await client.createMultipartUpload(upload);
const Body = randomBytes(PART_MIB * MiB);
const Parts = await mapInParallel(Array(parts).keys(), 2, async (index) => {
  const { ETag } = await client.uploadPart({ ...upload, UploadId, PartNumber: index + 1, Body });
  return { ETag, PartNumber: index + 1 };
});
const before = memoryMiB([service.pid]);
await client.completeMultipartUpload({ ...upload, UploadId, MultipartUpload: { Parts } });

async function isDone(): Promise<boolean> {
  const { results } = (await (await service.api("/executions/search?state=FAILED")).json()) as { results: unknown[] };
  if (results.length > 0) throw new Error(`The flow failed: ${JSON.stringify(results)}`);
  const { Contents = [] } = await client.listObjectsV2({ Bucket: BUCKET });
  const whole = Contents.filter(({ Size }) => Size === parts * PART_MIB * MiB);
  return whole.map(({ Key }) => Key).join() === "copy,done/large";
}

let peak = before;
const sampling = setInterval(() => {
  peak = Math.max(peak, memoryMiB([service.pid]));
}, 50);
const ms = await timed(async () => {
  while (!(await isDone())) await sleep(500);
});
clearInterval(sampling);

printTable({ [`${parts * PART_MIB} MiB`]: { seconds: ms / 1000, "MiB before": before, "MiB added": peak - before } });
