import { z } from "zod";
import { azureConnectionFields } from "../connectors/azure.ts";
import { inParallel } from "../connectors/in-parallel.ts";
import { openAzureBlob } from "../connectors/object-store/azure-blob.ts";
import type { ObjectStore } from "../connectors/object-store/object-store.ts";
import { openS3 } from "../connectors/object-store/s3.ts";
import { s3Connection } from "../connectors/object-store/s3-connection.ts";
import { TriplineError } from "../model/problem.ts";
import type { Host } from "../plugin/ports.ts";
import type { FileStorage } from "../store/files/storage.ts";

const DELETES_AT_ONCE = 16;

/** Files in `s3://bucket/prefix` or `az://container/prefix`, reached by the variables that each cloud's own tools read. */
export async function openBucketStorage(address: string, host: Host, env: NodeJS.ProcessEnv): Promise<FileStorage> {
  const [, scheme, bucket = "", path = ""] = /^(s3|az):\/\/([\w.-]+)(?:\/([^?#]*))?$/i.exec(address) ?? [];
  if (!scheme) {
    throw new TriplineError("storage.bad-address", {
      problem: "--storage names neither a bucket nor a folder.",
      fix: "Write it as s3://BUCKET/PREFIX, az://CONTAINER/PREFIX or the path of a folder.",
    });
  }
  const open = scheme.toLowerCase() === "s3" ? s3From : azureFrom;
  const folders = path.split("/").filter(Boolean);
  return bucketStorage(await open(host, env, bucket), folders.map((name) => `${name}/`).join(""));
}

function s3From(host: Host, env: NodeJS.ProcessEnv, bucket: string): Promise<ObjectStore> {
  const endpointOverride = env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || undefined;
  const connection = {
    ...s3Connection.parse({}),
    region: env.AWS_REGION || undefined,
    endpointOverride,
    forcePathStyle: endpointOverride !== undefined,
    accessKeyId: env.AWS_ACCESS_KEY_ID || undefined,
    secretKeyId: env.AWS_SECRET_ACCESS_KEY || undefined,
    sessionToken: env.AWS_SESSION_TOKEN || undefined,
  };
  return openS3(host, connection, bucket);
}

function azureFrom(host: Host, env: NodeJS.ProcessEnv, container: string): Promise<ObjectStore> {
  if (!env.AZURE_STORAGE_CONNECTION_STRING && !env.AZURE_STORAGE_ACCOUNT) {
    throw new TriplineError("storage.no-account", {
      problem: "--storage names an Azure container, but nothing names its account.",
      fix: "Set AZURE_STORAGE_ACCOUNT or AZURE_STORAGE_CONNECTION_STRING.",
    });
  }
  const connection = z.object(azureConnectionFields).parse({
    connectionString: env.AZURE_STORAGE_CONNECTION_STRING || undefined,
    sharedKeyAccountName: env.AZURE_STORAGE_ACCOUNT || undefined,
    sharedKeyAccountAccessKey: env.AZURE_STORAGE_KEY || undefined,
    sasToken: env.AZURE_STORAGE_SAS_TOKEN || undefined,
  });
  return openAzureBlob(host, connection, container);
}

function bucketStorage(objects: ObjectStore, root: string): FileStorage {
  async function* keysBelow(prefix: string): AsyncGenerator<string> {
    for await (const page of objects.list({ prefix })) yield* page.map(({ key }) => key);
  }

  return {
    async write(key, content) {
      const chunks = typeof content === "string" || content instanceof Uint8Array ? [content] : content;
      let size = 0;
      async function* counted(): AsyncGenerator<Uint8Array | string> {
        for await (const chunk of chunks) {
          size += Buffer.byteLength(chunk);
          yield chunk;
        }
      }
      await objects.write(root + key, counted());
      return size;
    },

    async open(key) {
      const found = await objects.read(root + key);
      return found && { body: found.body, size: found.object.size };
    },

    async *folders(key) {
      const prefix = `${root}${key}/`;
      let last: string | undefined;
      for await (const found of keysBelow(prefix)) {
        const [name = "", ...inside] = found.slice(prefix.length).split("/");
        if (inside.length === 0 || name === last) continue;
        last = name;
        yield name;
      }
    },

    async *keys(folder) {
      for await (const found of keysBelow(`${root}${folder}/`)) {
        if (!found.endsWith("/")) yield found.slice(root.length);
      }
    },

    removeFolder: (key) => inParallel(keysBelow(`${root}${key}/`), DELETES_AT_ONCE, (found) => objects.delete(found)),
  };
}
