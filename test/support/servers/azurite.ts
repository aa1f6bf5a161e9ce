import { createRequire } from "node:module";
import { probePort, scratchFolder, startDaemon } from "./daemon.ts";
import { freePort } from "./free-port.ts";

const accountName = "tripline";
const accountKey = Buffer.from("a key for tests only").toString("base64");

/** Azure's blob and queue services. */
export async function startAzurite() {
  const [blobPort, queuePort] = await Promise.all([freePort(), freePort()]);
  const daemon = await startDaemon({
    command: process.execPath,
    args: [
      createRequire(import.meta.url).resolve("azurite/dist/src/azurite.js"),
      "--silent",
      "--disableTelemetry",
      // The SDK speaks a newer version of the API than Azurite admits to.
      "--skipApiVersionCheck",
      `--blobPort=${blobPort}`,
      `--queuePort=${queuePort}`,
      `--tablePort=${await freePort()}`,
    ],
    folder: await scratchFolder("azurite"),
    env: { AZURITE_ACCOUNTS: `${accountName}:${accountKey}` },
    // It saves its metadata only when asked to stop.
    stopSignal: "SIGINT",
    probe: () => Promise.all([probePort(blobPort), probePort(queuePort)]),
  });

  const blobEndpoint = `http://127.0.0.1:${blobPort}/${accountName}`;
  const queueEndpoint = `http://127.0.0.1:${queuePort}/${accountName}`;
  const connectionString = [
    "DefaultEndpointsProtocol=http",
    `AccountName=${accountName}`,
    `AccountKey=${accountKey}`,
    `BlobEndpoint=${blobEndpoint}`,
    `QueueEndpoint=${queueEndpoint}`,
  ].join(";");
  return { ...daemon, blobPort, queuePort, accountName, accountKey, blobEndpoint, queueEndpoint, connectionString };
}
