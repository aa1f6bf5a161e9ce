import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { ContainerSASPermissions } from "@azure/storage-blob";
import { describe, expect, it } from "vitest";
import { scratchFolder } from "../support/scratch.ts";
import { azureBucket, lacksMinio, s3Bucket } from "./support/buckets.ts";
import { interceptor } from "./support/stand-in.ts";
import { READ, watching } from "./support/watching.ts";

describe.skipIf(lacksMinio)("S3 credentials", () => {
  const role = "arn:aws:iam::123456789012:role/reader";

  it("can be those of an assumed role, with their session token", async () => {
    const bucket = await s3Bucket();
    const front = await interceptor(bucket.port);
    await bucket.put("a", "x");
    const keys = { stsRoleArn: role, stsEndpointOverride: bucket.trigger.endpointOverride };
    const watch = await watching({ ...bucket.trigger, ...bucket.connection(front.port), ...keys }, { tasks: [READ] });

    expect(await watch.runs()).toEqual(["x"]);
    expect(front.requests[0]?.headers).toHaveProperty("x-amz-security-token");
  });

  it("can be had for a web identity token", async () => {
    const bucket = await s3Bucket();
    await bucket.put("a", "x");
    const { accessKeyId, secretKeyId, ...keyless } = bucket.trigger;
    const tokenService = await interceptor(bucket.port);
    let asked = "";
    tokenService.intercept = async (request) => {
      asked = await text(request);
      const credentials = `<AccessKeyId>${accessKeyId}</AccessKeyId><SecretAccessKey>${secretKeyId}</SecretAccessKey>`;
      const result = `<AssumeRoleWithWebIdentityResult><Credentials>${credentials}</Credentials></AssumeRoleWithWebIdentityResult>`;
      return { status: 200, body: `<AssumeRoleWithWebIdentityResponse>${result}</AssumeRoleWithWebIdentityResponse>` };
    };
    const webIdentityTokenFile = join(scratchFolder(), "token");
    await writeFile(webIdentityTokenFile, "the-token");
    const stsEndpointOverride = `http://127.0.0.1:${tokenService.port}`;
    const watch = await watching({ ...keyless, stsRoleArn: role, stsEndpointOverride, webIdentityTokenFile });

    expect(await watch.runs()).toEqual(["a"]);
    expect(asked).toContain("WebIdentityToken=the-token");
  });

  it("can be left out for a public MinIO bucket", async () => {
    const bucket = await s3Bucket();
    const Statement = [
      { Effect: "Allow", Principal: "*", Action: ["s3:ListBucket"], Resource: [`arn:aws:s3:::${bucket.name}`] },
    ];
    await bucket.client.putBucketPolicy({
      Bucket: bucket.name,
      Policy: JSON.stringify({ Version: "2012-10-17", Statement }),
    });
    await bucket.put("a", "x");
    const watch = await watching({
      type: "minio.Trigger",
      endpoint: bucket.trigger.endpointOverride,
      bucket: bucket.name,
    });

    expect(await watch.runs()).toEqual(["a"]);
  });

  it.each([
    [{ secretKeyId: "wrong" }, "SignatureDoesNotMatch"],
    [{ secretKeyId: "{{ envs.absent ?? '' }}" }, '"secretKeyId" is missing or empty'],
    [{ bucket: "not-there" }, "NoSuchBucket"],
  ])("are named in the health when %j", async (keys, error) => {
    const watch = await watching({ ...(await s3Bucket()).trigger, ...keys });

    expect((await watch.health()).lastError).toContain(error);
  });
});

describe("Azure credentials", () => {
  async function withSignature(lifetime: number) {
    const bucket = await azureBucket();
    await bucket.put("in/a", "x");
    const permissions = ContainerSASPermissions.parse("rwdl");
    const url = await bucket.client.generateSasUrl({ permissions, expiresOn: new Date(Date.now() + lifetime) });
    const keys = { connectionString: undefined, endpoint: bucket.azurite.blobEndpoint, sasToken: new URL(url).search };
    const moves = { prefix: "in/", action: "MOVE", moveTo: { name: "done" } };
    return { bucket, watch: await watching({ ...bucket.trigger, ...keys, ...moves }, { tasks: [READ] }) };
  }

  it("can be a shared access signature for the one container", async () => {
    const { bucket, watch } = await withSignature(3_600_000);

    expect(await watch.runs()).toEqual(["x"]);
    expect(await bucket.contents()).toEqual({ "done/a": "x" });
  });

  it("show in the health, without the signature, once they have expired", async () => {
    const { watch } = await withSignature(-3_600_000);
    const { lastError } = await watch.health();

    expect(lastError).toContain("403");
    expect(lastError).not.toContain("sig=");
  });

  it("can change their kind without anything firing again", async () => {
    const bucket = await azureBucket();
    await bucket.put("a", "x");
    const watch = await watching(bucket.trigger);
    const { blobEndpoint: endpoint, accountName, accountKey } = bucket.azurite;
    await bucket.put("b", "x");
    await watch.revise({
      connectionString: undefined,
      endpoint,
      sharedKeyAccountName: accountName,
      sharedKeyAccountAccessKey: accountKey,
    });

    expect(await watch.runs()).toEqual(["a", "b"]);
  });
});
