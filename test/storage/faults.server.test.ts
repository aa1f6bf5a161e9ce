import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import { describe, expect, it } from "vitest";
import { mapInParallel } from "../../src/connectors/in-parallel.ts";
import { scratchFolder } from "../support/scratch.ts";
import { startFaultProxy } from "../support/servers/fault-proxy.ts";
import { azureBucket, clouds, lacksMinio, s3Bucket } from "./support/buckets.ts";
import { interceptor, refusal } from "./support/stand-in.ts";
import { HOLD, NOTE_CHANGE, READ, watching } from "./support/watching.ts";

for (const { name, skip, create } of clouds) {
  describe.skipIf(skip)(`a trigger whose store fails, on ${name}`, () => {
    it.each([
      [403, "ExpiredToken"],
      [503, "SlowDown"],
      [404, "NoSuchBucket"],
    ])("shows %i %s in its health, reports no deletes, and recovers unaided", async (status, code) => {
      const bucket = await create();
      const front = await interceptor(bucket.port);
      await bucket.put("a", "x");
      const watch = await watching({ ...bucket.trigger, ...bucket.connection(front.port), on: ["CREATE", "DELETE"] });
      front.intercept = () => refusal(status, code);
      await bucket.put("b", "x");
      await watch.poll();
      expect(await watch.health()).toMatchObject({
        failingSince: watch.clock.now(),
        lastError: expect.stringContaining(code),
      });
      front.intercept = () => undefined;
      await watch.poll();

      expect(await watch.health()).toMatchObject({ failingSince: null });
      expect(await watch.runs()).toEqual(["a", "b"]);
    });

    it("gives up on a listing that is never answered, and tries again", async () => {
      const bucket = await create();
      await using proxy = await startFaultProxy(bucket.port);
      await bucket.put("a", "x");
      proxy.stall();
      const watch = await watching({ ...bucket.trigger, ...bucket.connection(proxy.port), requestTimeout: "PT0.3S" });
      expect((await watch.health()).lastError).toContain("timed out");
      proxy.heal();

      await expect.poll(() => watch.poll().then(watch.runs)).toEqual(["a"]);
    });

    it("confirms a delete by a direct look", async () => {
      const bucket = await create();
      const front = await interceptor(bucket.port);
      await bucket.put("a", "x");
      const watch = await watching({ ...bucket.trigger, ...bucket.connection(front.port), on: ["CREATE", "DELETE"] });
      const empty =
        name === "S3" ? "<ListBucketResult></ListBucketResult>" : "<EnumerationResults><Blobs/></EnumerationResults>";
      front.intercept = ({ method }) => (method === "GET" ? { status: 200, body: empty } : undefined);
      await watch.poll();

      expect(await watch.health()).toMatchObject({ failingSince: null });
      expect(await watch.runs()).toEqual(["a"]);
    });

    it("keeps trying a move that is refused, and says why meanwhile", async () => {
      const bucket = await create();
      const front = await interceptor(bucket.port);
      front.intercept = ({ method }) => (method === "DELETE" ? refusal(403, "AccessDenied") : undefined);
      await bucket.put("in/a", "x");
      const keys = { prefix: "in/", action: "MOVE", moveTo: bucket.place("done") };
      const watch = await watching({ ...bucket.trigger, ...bucket.connection(front.port), ...keys });
      await watch.runs();
      const { lastError, failingSince } = await watch.health();
      expect(lastError).toContain(`delete ${bucket.address("in/a")}`);
      await watch.poll();
      await watch.runs();
      expect(await watch.health()).toMatchObject({ failingSince, lastSuccess: watch.clock.now() });
      front.intercept = () => undefined;
      await watch.poll();

      expect(await watch.runs()).toEqual(["in/a"]);
      expect((await watch.health()).failingSince).toBeNull();
      expect(await bucket.contents()).toEqual({ "done/a": "x" });
    });

    it("holds an execution back until the move at its start has succeeded", async () => {
      const bucket = await create();
      const front = await interceptor(bucket.port);
      front.intercept = ({ method }) => (method === "PUT" ? refusal(403, "AccessDenied") : undefined);
      await bucket.put("in/a", "x");
      const keys = { prefix: "in/", action: "MOVE", actionAt: "START", moveTo: bucket.place("done") };
      const watch = await watching({ ...bucket.trigger, ...bucket.connection(front.port), ...keys }, { tasks: [READ] });
      await expect.poll(async () => (await watch.health()).lastError).toContain("AccessDenied");
      expect(await watch.service.states()).toEqual(["RUNNING"]);
      front.intercept = () => undefined;

      await expect.poll(() => watch.poll().then(() => watch.service.states())).toEqual(["SUCCESS"]);
      expect(await bucket.contents()).toEqual({ "done/a": "x" });
    });

    it("is well again once the execution whose move is stuck has been killed", async () => {
      const bucket = await create();
      const front = await interceptor(bucket.port);
      front.intercept = ({ method }) => (method === "PUT" ? refusal(403, "AccessDenied") : undefined);
      await bucket.put("in/a", "x");
      const keys = { prefix: "in/", action: "MOVE", actionAt: "START", moveTo: bucket.place("done") };
      const watch = await watching({ ...bucket.trigger, ...bucket.connection(front.port), ...keys });
      await expect.poll(async () => (await watch.health()).failingSince).not.toBeNull();
      const [{ id, flow }] = await watch.service.query("SELECT id, flow FROM executions");
      await watch.service.service.store.commit({ kind: "stop", flow, id, state: "KILLED", reason: "Given up." });
      await watch.runs();
      await watch.poll();

      expect((await watch.health()).failingSince).toBeNull();
    });

    it("goes on with the other objects when it may not look at one", async () => {
      const bucket = await create();
      const front = await interceptor(bucket.port);
      await bucket.put("locked", "x");
      const watch = await watching({ ...bucket.trigger, ...bucket.connection(front.port), maxFiles: 5 });
      await watch.runs();
      front.intercept = ({ url }) => (url?.includes("/locked") ? refusal(403, "AccessDenied") : undefined);
      for (const key of ["locked", "other"]) await bucket.put(key, "newer");
      await watch.poll();

      expect(await watch.runs()).toEqual(["locked", "other"]);
      expect((await watch.health()).lastError).toContain(bucket.address("locked"));
    });

    it("waits for a secret that is not there yet", async () => {
      const bucket = await create();
      await bucket.put("a", "x");
      const secretKey = name === "S3" ? "secretKeyId" : "connectionString";
      const secretsDir = scratchFolder();
      const watch = await watching(
        { ...bucket.trigger, [secretKey]: "{{ secret('STORE') }}" },
        {},
        { settings: { secretsDir } },
      );
      expect((await watch.health()).lastError).toContain("STORE");
      await writeFile(join(secretsDir, "STORE"), `${bucket.trigger[secretKey]}\r\n`);
      await watch.poll();

      expect(await watch.runs()).toEqual(["a"]);
    });
  });
}

it("names a missing Azure container, and starts once it exists", async () => {
  const bucket = await azureBucket({ create: false });
  const watch = await watching(bucket.trigger);
  expect((await watch.health()).lastError).toMatch(new RegExp(`az://${bucket.name}/.*ContainerNotFound`));
  await bucket.client.create();
  await bucket.put("a", "x");
  await watch.poll();

  expect(await watch.runs()).toEqual(["a"]);
});

describe.skipIf(lacksMinio)("a trigger on S3", () => {
  it("finishes a baseline that broke off, then fires for what came meanwhile, beyond the first page", async () => {
    const bucket = await s3Bucket();
    const front = await interceptor(bucket.port);
    const keys = Array.from({ length: 1050 }, (_, index) => String(1000 + index));
    await mapInParallel(keys, 16, (key) => bucket.put(key, "x"));
    const failSecondPage = ({ url = "" }) =>
      url.includes("continuation-token") ? refusal(403, "ExpiredToken") : undefined;
    front.intercept = failSecondPage;
    const trigger = { ...bucket.trigger, ...bucket.connection(front.port), existing: "SKIP", on: ["CREATE", "DELETE"] };
    const watch = await watching(trigger, { tasks: [NOTE_CHANGE] });
    expect(await watch.marks()).toHaveLength(1000);
    await watch.restart(async () => {
      await pause(1000);
      await bucket.put("new", "x");
      front.intercept = () => undefined;
    });
    expect(await watch.runs()).toEqual(["CREATE new"]);

    await bucket.remove("1000");
    front.intercept = failSecondPage;
    await watch.poll();
    expect(await watch.runs()).toEqual(["CREATE new"]);
  });

  it("is not misled by a store whose looks round the time up and whose listings round it down", async () => {
    const bucket = await s3Bucket();
    const front = await interceptor(bucket.port);
    await bucket.put("a", "x");
    const { ETag, LastModified } = await bucket.client.headObject({ Bucket: bucket.name, Key: "a" });
    const headers = {
      etag: ETag,
      "content-length": 1,
      "last-modified": new Date(Number(LastModified) + 1000).toUTCString(),
    };
    front.intercept = ({ method }) => (method === "HEAD" ? { status: 200, body: "", headers } : undefined);
    const keys = { notifications: { key: "key" }, action: "DELETE" };
    const watch = await watching({ ...bucket.trigger, ...bucket.connection(front.port), ...keys }, { tasks: [HOLD] });
    await watch.service.push(bucket.notification("a"));
    expect(await watch.outcomes()).toEqual(["STARTED", "DUPLICATE"]);
    await watch.release();
    await watch.runs();

    expect(await bucket.contents()).toEqual({});
  });

  it("fires for a multipart upload that began before a newer object", async () => {
    const bucket = await s3Bucket();
    const upload = { Bucket: bucket.name, Key: "big" };
    const { UploadId } = await bucket.client.createMultipartUpload(upload);
    const { ETag } = await bucket.client.uploadPart({ ...upload, UploadId, PartNumber: 1, Body: Buffer.from("part") });
    const watch = await watching({ ...bucket.trigger, existing: "SKIP" });
    await bucket.put("small", "x");
    await watch.poll();
    await bucket.client.completeMultipartUpload({
      ...upload,
      UploadId,
      MultipartUpload: { Parts: [{ ETag, PartNumber: 1 }] },
    });
    await watch.poll();

    expect(await watch.runs()).toEqual(["small", "big"]);
  });

  it("runs every version of a bucket that keeps them, each with its own bytes", async () => {
    const bucket = await s3Bucket();
    await bucket.client.putBucketVersioning({ Bucket: bucket.name, VersioningConfiguration: { Status: "Enabled" } });
    await bucket.put("a", "first");
    await bucket.put("b", "old");
    const watch = await watching(bucket.trigger, { tasks: [HOLD, READ] });
    await bucket.put("b", "newer");
    await watch.poll();
    for (let run = 0; run < 3; run++) await watch.release();

    expect(await watch.runs()).toEqual(["first", "old", "newer"]);
  });

  it("moves to another bucket, keeping the type and the metadata", async () => {
    const [bucket, archive] = [await s3Bucket(), await s3Bucket()];
    await bucket.client.putObject({
      Bucket: bucket.name,
      Key: "a",
      Body: "x",
      ContentType: "text/csv",
      Metadata: { by: "shop" },
    });
    const watch = await watching({ ...bucket.trigger, action: "MOVE", moveTo: { bucket: archive.name } });
    await watch.runs();

    expect(await bucket.contents()).toEqual({});
    expect(await archive.client.headObject({ Bucket: archive.name, Key: "a" })).toMatchObject({
      ContentType: "text/csv",
      Metadata: { by: "shop" },
    });
  });
});
