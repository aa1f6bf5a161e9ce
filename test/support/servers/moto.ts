import { probePort, scratchFolder, startDaemon } from "./daemon.ts";
import { freePort } from "./free-port.ts";
import { locate } from "./programs.ts";

/** Moto plays SQS, and S3 with notifications to SQS. It keeps nothing across a stop. */
export async function startMoto() {
  const port = await freePort();
  const daemon = await startDaemon({
    command: await locate("moto"),
    args: ["-H", "127.0.0.1", "-p", String(port)],
    folder: await scratchFolder("moto"),
    env: { AWS_EC2_METADATA_DISABLED: "true" },
    probe: () => probePort(port),
  });
  const credentials = { accessKeyId: "testing", secretAccessKey: "testing" };
  return { ...daemon, port, endpoint: `http://127.0.0.1:${port}`, region: "us-east-1", credentials };
}
