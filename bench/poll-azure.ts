// An unchanged Azure poll beside a bare SDK listing, on Azurite: npx tsx bench/poll-azure.ts [BLOBS]. Target: 1.25x.
import { BlobServiceClient } from "@azure/storage-blob";
import { inParallel } from "../src/connectors/in-parallel.ts";
import { startAzurite } from "../test/support/servers/azurite.ts";
import { median, printTable, sizeArgument } from "./support/report.ts";
import { startTripline } from "./support/service.ts";
import { BUCKET, idleWatcher, pollAfter, timed, timePoll } from "./support/storage.ts";

const blobs = sizeArgument(6000);

await using azurite = await startAzurite();
const { connectionString } = azurite;
const container = BlobServiceClient.fromConnectionString(connectionString).getContainerClient(BUCKET);
await container.create();
await inParallel(Array(blobs).keys(), 16, (index) => container.getBlockBlobClient(`data/${index}.csv`).upload("x", 1));

const trigger = { type: "azure.storage.blob.Trigger", container: BUCKET, connectionString };
await using service = await startTripline({ flows: [idleWatcher(trigger)] });
await pollAfter(service);

async function bareListing(): Promise<void> {
  let listed = 0;
  for await (const page of container.listBlobsFlat().byPage()) listed += page.segment.blobItems.length;
  if (listed !== blobs) throw new Error(`Listed ${listed} of ${blobs} blobs.`);
}

const bare: number[] = [];
const ours: number[] = [];
for (let round = 0; round < 5; round++) {
  bare.push(await timed(bareListing));
  ours.push(await timePoll(service));
}

printTable({ "SDK listing": { ms: median(bare) }, "Tripline poll": { ms: median(ours) } });
console.log(`${blobs} blobs: a poll takes ${(median(ours) / median(bare)).toFixed(2)}x the listing.`);
