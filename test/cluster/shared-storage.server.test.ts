import { randomBytes, randomUUID } from "node:crypto";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { S3 } from "@aws-sdk/client-s3";
import { BlobServiceClient } from "@azure/storage-blob";
import { describe, expect, it } from "vitest";
import type { FileStorage } from "../../src/store/files/storage.ts";
import { manualClock } from "../support/clock.ts";
import { startHttpServer } from "../support/http-server.ts";
import { shared } from "../support/run/shared.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startService } from "../support/service.ts";
import { postgres } from "../support/stores.ts";

async function onMinio() {
  const { endpoint, region, credentials } = await shared("minio");
  const Bucket = randomUUID();
  await new S3({ endpoint, region, credentials, forcePathStyle: true }).createBucket({ Bucket });
  const env = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: credentials.accessKeyId,
    AWS_SECRET_ACCESS_KEY: credentials.secretAccessKey,
  };
  return { storage: `s3://${Bucket}/some/prefix/`, env };
}

async function onAzurite() {
  const { connectionString } = await shared("azurite");
  const container = randomUUID();
  await BlobServiceClient.fromConnectionString(connectionString).createContainer(container);
  return { storage: `az://${container}`, env: { AZURE_STORAGE_CONNECTION_STRING: connectionString } };
}

const places = [
  { name: "a folder", create: async () => ({ storage: scratchFolder(), env: {} }) },
  { name: "S3", create: onMinio },
  { name: "Azure Blob", create: onAzurite },
];

async function foldersOf(storage: FileStorage, key: string) {
  const names = [];
  for await (const name of storage.folders(key)) names.push(name);
  return names;
}

describe.skipIf(await lacks("minio", "postgres"))("files", () => {
  describe.each(places)("in $name", ({ create }) => {
    async function startOnPlace() {
      const { storage, env } = await create();
      return startService({ settings: { storage }, env });
    }

    it("are streamed in and out whole, under any name", async () => {
      await using tripline = await startOnPlace();
      const { storage } = tripline.service;
      const content = randomBytes(9 * 1024 * 1024);
      const key = "executions/a/b/Übersicht 100% +?#.bin";

      expect(await storage.write(key, Readable.from([content.subarray(0, 5), content.subarray(5)]))).toBe(
        content.length,
      );
      expect([await storage.write("empty", ""), await storage.write("text", "né")]).toEqual([0, 3]);

      const file = await storage.open(key);
      expect(file?.size).toBe(content.length);
      expect(file && content.equals(await buffer(file.body))).toBe(true);
      expect(await storage.open("executions/a/b/other")).toBeUndefined();
    });

    it("do not appear when their source fails half-way", async () => {
      await using tripline = await startOnPlace();
      async function* failing() {
        yield randomBytes(9 * 1024 * 1024);
        throw new Error("The source broke.");
      }

      await expect(tripline.service.storage.write("half", failing())).rejects.toThrow("The source broke.");
      expect(await tripline.service.storage.open("half")).toBeUndefined();
    });

    it("are listed and removed by folder, sparing one whose name only starts the same", async () => {
      await using tripline = await startOnPlace();
      const { storage } = tripline.service;
      for (const key of ["top/b/1", "top/a/1", "top/a/deep/2", "top/ab/1", "top/file"]) await storage.write(key, "x");

      expect(await foldersOf(storage, "top")).toEqual(["a", "ab", "b"]);
      await storage.removeFolder("top/a");
      expect([await foldersOf(storage, "top"), await foldersOf(storage, "none")]).toEqual([["ab", "b"], []]);
    });

    it("are read on one node after another wrote them", async () => {
      const { storage, env } = await create();
      const settings = { ...(await postgres.create()), storage };
      const { url } = await startHttpServer((response) => response.end("the contents"));
      const clock = manualClock();
      await using first = await startService({ settings, env, clock });
      await first.deploy({
        tasks: [
          { id: "fetch", type: "core.http.Download", uri: url },
          { id: "wait", type: "core.flow.Sleep", duration: "PT1H" },
          { id: "use", type: "core.debug.Return", format: "{{ read(outputs.fetch.uri) }}" },
        ],
      });
      const id = await first.begin();
      await expect.poll(async () => (await first.execution(id)).task("wait")).toBeDefined();
      await first.stop();

      await using second = await startService({ settings: { ...settings, flows: first.settings.flows }, env, clock });
      clock.advance("PT1H");

      expect((await second.finished(id)).task("use")?.outputs).toEqual({ value: "the contents" });
    });
  });

  it.each([
    ["a bucket that does not exist", "s3://no-such-bucket", /Cannot keep files in --storage.*NoSuchBucket/],
    ["another kind of URL", "gs://bucket", /s3:\/\/BUCKET\/PREFIX/],
    ["an Azure container of no account", "az://files", /Set AZURE_STORAGE_ACCOUNT/],
  ])("cannot be kept in %s, which is said at start", async (_case, storage, cause) => {
    const { env } = await onMinio();

    await expect(startService({ settings: { storage }, env })).rejects.toThrow(cause);
  });
});
