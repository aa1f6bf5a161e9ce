// An unchanged S3 poll beside one sequential SDK listing: npx tsx bench/poll-s3.ts [OBJECTS] [DELAY_MS]
// The bucket is a stand-in that answers far faster than any real one, so all of the cost shown is the reader's.
// Targets: 100,000 objects and no delay, at most 1.25x; 1,000,000 objects and 50 ms, at least 4x faster.
import { paginateListObjectsV2 } from "@aws-sdk/client-s3";
import { freePort } from "../test/support/servers/free-port.ts";
import { startProgram } from "./support/process.ts";
import { median, printTable, sizeArgument } from "./support/report.ts";
import { startTripline } from "./support/service.ts";
import { BUCKET, idleWatcher, pollAfter, reachS3, timed, timePoll } from "./support/storage.ts";
import { cpuMs, memoryMiB } from "./support/usage.ts";

const objects = sizeArgument(100_000);
const delay = Number(process.argv[3] ?? 0);
const rounds = objects > 200_000 ? 1 : 3;

const port = await freePort();
const endpoint = `http://127.0.0.1:${port}`;
const standIn = ["bench/support/s3-stand-in.mjs", `${port}`, `${objects}`, `${delay}`];
await using _bucket = await startProgram(process.execPath, standIn, async () => (await fetch(endpoint)).ok);
const { client, connection } = reachS3({
  endpoint,
  region: "us-east-1",
  credentials: { accessKeyId: "a", secretAccessKey: "b" },
});
await using service = await startTripline({
  flows: [idleWatcher({ type: "aws.s3.Trigger", bucket: BUCKET, ...connection })],
});
await pollAfter(service);

async function bareListing(): Promise<void> {
  let listed = 0;
  for await (const page of paginateListObjectsV2({ client }, { Bucket: BUCKET })) listed += page.Contents?.length ?? 0;
  if (listed !== objects) throw new Error(`Listed ${listed} of ${objects} objects.`);
}

const bare: number[] = [];
const ours: number[] = [];
const cpuBefore = { bare: cpuMs([process.pid]), ours: cpuMs([service.pid]) };
for (let round = 0; round < rounds; round++) {
  bare.push(await timed(bareListing));
  ours.push(await timePoll(service));
}

printTable({
  "SDK listing": {
    ms: median(bare),
    "CPU ms": (cpuMs([process.pid]) - cpuBefore.bare) / rounds,
    MiB: memoryMiB([process.pid]),
  },
  "Tripline poll": {
    ms: median(ours),
    "CPU ms": (cpuMs([service.pid]) - cpuBefore.ours) / rounds,
    MiB: memoryMiB([service.pid]),
  },
});
const ratio = median(ours) / median(bare);
console.log(
  `${objects} objects, ${delay} ms a request: a poll takes ${ratio.toFixed(2)}x the listing (${(1 / ratio).toFixed(1)}x its speed).`,
);
