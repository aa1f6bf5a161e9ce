import { scratchFolder, startDaemon } from "./daemon.ts";
import { freePort } from "./free-port.ts";
import { locate } from "./programs.ts";

const credentials = { accessKeyId: "tripline-test", secretAccessKey: "tripline-test-secret" };

/** What a bucket's notification configuration gives as `QueueArn` to reach one of the `webhooks`. */
export function webhookArn(name: string): string {
  return `arn:minio:sqs::${name}:webhook`;
}

/** `webhooks` maps upper-case names to URLs that buckets may notify. MinIO reads them only at start. */
export async function startMinio({ webhooks = {} }: { webhooks?: Record<string, string> } = {}) {
  const port = await freePort();
  const endpoint = `http://127.0.0.1:${port}`;
  const env: Record<string, string> = {
    MINIO_UPDATE: "off",
    MINIO_BROWSER: "off",
    MINIO_ROOT_USER: credentials.accessKeyId,
    MINIO_ROOT_PASSWORD: credentials.secretAccessKey,
  };
  for (const [name, url] of Object.entries(webhooks)) {
    env[`MINIO_NOTIFY_WEBHOOK_ENABLE_${name}`] = "on";
    env[`MINIO_NOTIFY_WEBHOOK_ENDPOINT_${name}`] = url;
  }

  const daemon = await startDaemon({
    command: await locate("minio"),
    args: ["server", "--quiet", "--certs-dir", "certs", "--address", `127.0.0.1:${port}`, "data"],
    folder: await scratchFolder("minio"),
    env,
    async probe() {
      const response = await fetch(`${endpoint}/minio/health/cluster`);
      if (!response.ok) throw new Error("Not ready.");
    },
  });
  return { ...daemon, port, endpoint, region: "us-east-1", credentials };
}
