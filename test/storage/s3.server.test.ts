// Where S3 itself is stricter than MinIO. Its rules are played by a stand-in in front of the real server.
import { describe, expect, it } from "vitest";
import { copySourcePath } from "../../src/connectors/object-store/s3-objects.ts";
import { lacksMinio, s3Bucket } from "./support/buckets.ts";
import { listed, s3Store } from "./support/open.ts";
import { interceptor, refusal, xml } from "./support/stand-in.ts";

async function behindStandIn(name?: string) {
  const bucket = await s3Bucket();
  const front = await interceptor(bucket.port);
  return { bucket, front, store: await s3Store(bucket.connection(front.port), name ?? bucket.name) };
}

describe.skipIf(lacksMinio)("an S3 bucket", () => {
  it("is listed by whole folders if it is a directory bucket", async () => {
    const { front, store } = await behindStandIn("orders--use1-az4--x-s3");
    const session = "<AccessKeyId>a</AccessKeyId><SecretAccessKey>b</SecretAccessKey><SessionToken>c</SessionToken>";
    const contents = ["in/refunds", "in/orders_2", "in/orders_1"].map(
      (key) => `<Contents><Key>${key}</Key></Contents>`,
    );
    front.intercept = ({ url }) => {
      const query = new URL(url, "http://s3").searchParams;
      if (query.has("session")) {
        const expiry = "<Expiration>2100-01-01T00:00:00Z</Expiration>";
        return xml(`<CreateSessionResult><Credentials>${session}${expiry}</Credentials></CreateSessionResult>`);
      }
      if (query.get("prefix") !== "in/" || query.has("delimiter")) return refusal(400, "InvalidRequest");
      return xml(`<ListBucketResult>${contents.join("")}</ListBucketResult>`);
    };

    const objects = await listed(store, { prefix: "in/orders_", delimiter: "-" });
    expect(objects.map(({ key }) => key)).toEqual(["in/orders_2", "in/orders_1"]);
  });

  it("does not pass for fully listed when the store gives no way to the next page", async () => {
    const { front, store } = await behindStandIn();
    front.intercept = () => xml("<ListBucketResult><IsTruncated>true</IsTruncated></ListBucketResult>");

    await expect(listed(store)).rejects.toThrow("holds more objects");
  });

  it("is sent the digest that Object Lock asks for, with whole objects and with parts", async () => {
    const { front, store } = await behindStandIn();
    front.intercept = ({ method, headers }) =>
      method === "PUT" && !headers["content-md5"] ? refusal(400, "InvalidRequest") : undefined;
    await store.write("small", "x");
    await store.write("large", Buffer.alloc(9_000_000));

    expect((await listed(store)).map(({ size }) => size)).toEqual([9_000_000, 1]);
  });

  it("says that an object is archived, rather than blame the credentials", async () => {
    const { front, store } = await behindStandIn();
    front.intercept = () => refusal(403, "InvalidObjectState");

    await expect(store.read("a")).rejects.toThrow("The object is archived");
  });

  it("names the source of a copy through an access point as S3 wants it", () => {
    const accessPoint = "arn:aws:s3:us-east-1:123456789012:accesspoint/orders";
    const object = { key: "in/a b", etag: "1", size: 1, modifiedAt: 0 };

    expect(copySourcePath({ bucket: accessPoint, object })).toBe(`${accessPoint}/object/in/a%20b`);
  });

  it("keeps the tags and the type of an object that is copied in parts", async () => {
    const bucket = await s3Bucket();
    const store = await s3Store(bucket.connection(), bucket.name);
    const size = 257 * 1024 * 1024;
    await store.write("a", Buffer.alloc(size), { tags: { team: "data + more" }, contentType: "text/csv" });
    await store.copy({ bucket: bucket.name, object: await store.stat("a") }, "b");

    expect(await store.stat("b")).toMatchObject({ size, contentType: "text/csv" });
    const { TagSet } = await bucket.client.getObjectTagging({ Bucket: bucket.name, Key: "b" });
    expect(TagSet).toEqual([{ Key: "team", Value: "data + more" }]);
    await Promise.all(["a", "b"].map(bucket.remove));
  });
});
