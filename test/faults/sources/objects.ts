import { S3 } from "@aws-sdk/client-s3";
import { BlobServiceClient } from "@azure/storage-blob";
import { startAzurite } from "../../support/servers/azurite.ts";
import { startFaultProxy } from "../../support/servers/fault-proxy.ts";
import { startMinio } from "../../support/servers/minio.ts";
import type { Ledger, TestEvent } from "./ledger.ts";
import { outbox } from "./outbox.ts";
import type { Source, SourceContext } from "./source.ts";

const BUCKET = "faults";
const PREFIX = "incoming/";

export async function minio({ ledger, cleanup }: SourceContext): Promise<Source> {
  const server = cleanup.use(await startMinio());
  const link = cleanup.use(await startFaultProxy(server.port));
  const { endpoint, region, credentials } = server;
  const client = new S3({ endpoint, region, credentials, forcePathStyle: true, maxAttempts: 1 });
  cleanup.defer(() => client.destroy());
  await client.createBucket({ Bucket: BUCKET });

  const trigger = {
    type: "aws.s3.Trigger",
    bucket: BUCKET,
    endpointOverride: `http://127.0.0.1:${link.port}`,
    forcePathStyle: true,
    region,
    accessKeyId: credentials.accessKeyId,
    secretKeyId: credentials.secretAccessKey,
    action: "MOVE",
    moveTo: { key: "done/" },
  };
  const put = (Key: string, Body: Buffer) => client.putObject({ Bucket: BUCKET, Key, Body });
  return { ...objectSource("minio", ledger, trigger, put), server, link };
}

export async function azurite({ ledger, cleanup }: SourceContext): Promise<Source> {
  const server = cleanup.use(await startAzurite());
  const link = cleanup.use(await startFaultProxy(server.blobPort));
  const account = BlobServiceClient.fromConnectionString(server.connectionString, { retryOptions: { maxTries: 1 } });
  const client = account.getContainerClient(BUCKET);
  await client.create();

  const trigger = {
    type: "azure.storage.blob.Trigger",
    container: BUCKET,
    connectionString: server.connectionString.replace(`:${server.blobPort}/`, `:${link.port}/`),
    action: "DELETE",
  };
  const put = (name: string, content: Buffer) => client.getBlockBlobClient(name).uploadData(content);
  return { ...objectSource("azurite", ledger, trigger, put), server, link };
}

function objectSource(
  name: string,
  ledger: Ledger,
  trigger: object,
  put: (key: string, content: Buffer) => Promise<unknown>,
): Source {
  const upload = outbox<TestEvent>(ledger, 2, async (event, { failures }) => {
    // An upload that seemed to fail may have landed. Writing to its key again would make a second version.
    const key = `${PREFIX}${event.n}-${failures}`;
    let landed = false;
    try {
      await put(key, Buffer.from(event.isLeftOut ? "" : event.text));
      landed = true;
    } finally {
      ledger.noteSent(name, key, event, "EMPTY", landed);
    }
  });
  return {
    name,
    flow: {
      trigger: { ...trigger, prefix: PREFIX, interval: "PT1S", allowConcurrent: true },
      event: "{{ trigger.object.key }}",
      text: "{{ read(trigger.object.uri) }}",
    },
    nameOf: ({ object }) => object.key,
    sender: { weight: 2, send: (count) => upload(ledger.issue(name, count)) },
  };
}
