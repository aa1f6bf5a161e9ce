// What Azure itself does and Azurite does not is played by a stand-in in front of Azurite.
import { describe, expect, it } from "vitest";
import { blobEndpoint } from "../../src/connectors/azure.ts";
import { openAzureQueue } from "../../src/connectors/azure-queue.ts";
import { azureBucket } from "./support/buckets.ts";
import { azureConnection, azureStore, bareHost, listed } from "./support/open.ts";
import { interceptor, refusal, xml } from "./support/stand-in.ts";

async function behindStandIn() {
  const bucket = await azureBucket();
  const front = await interceptor(bucket.port);
  const store = await azureStore(bucket.connection(front.port), bucket.name);
  await store.write("a", "content", { tags: { scanned: "clean" } });
  const copy = async () => store.copy({ bucket: bucket.name, object: await store.stat("a") }, "b");
  return { bucket, front, store, copy };
}

const page = (blobs: string, marker = "") =>
  xml(`<EnumerationResults><Blobs>${blobs}</Blobs><NextMarker>${marker}</NextMarker></EnumerationResults>`);

const blob = (properties = "", details = "") =>
  `<Blob><Name>a</Name>${details}<Properties><Last-Modified>Thu, 01 Jan 1970 00:00:01 GMT</Last-Modified>
   <Etag>0x1</Etag><Content-Length>512</Content-Length>${properties}</Properties></Blob>`;

describe("a copy that Azure makes in the background", () => {
  async function copyEndingAs(last: string) {
    const { front, copy } = await behindStandIn();
    const statuses = ["pending", "pending", last];
    front.intercept = ({ url, method }) => {
      if (!url.endsWith("/b")) return undefined;
      return { status: method === "PUT" ? 202 : 200, body: "", headers: { "x-ms-copy-status": statuses.shift() } };
    };
    await copy();
    return statuses;
  }

  it("is waited for", async () => {
    expect(await copyEndingAs("success")).toEqual([]);
  });

  it("fails once it is aborted, rather than be waited for without end", async () => {
    await expect(copyEndingAs("aborted")).rejects.toThrow("ended as aborted");
  });

  it("is listed as empty while it is pending, whatever length it claims", async () => {
    const { front, store } = await behindStandIn();
    front.intercept = ({ url }) => page(blob(url.includes("copy") ? "<CopyStatus>pending</CopyStatus>" : ""));

    expect(await listed(store)).toMatchObject([{ key: "a", size: 0 }]);
  });
});

describe("an Azure container", () => {
  it("keeps a blob's tags in a copy", async () => {
    const { bucket, copy } = await behindStandIn();
    await copy();

    expect((await bucket.client.getBlobClient("b").getTags()).tags).toEqual({ scanned: "clean" });
  });

  it("copies a blob whose tags it may not read", async () => {
    const { bucket, front, copy } = await behindStandIn();
    front.intercept = ({ url }) => (url.includes("comp=tags") ? refusal(403, "AuthorizationFailure") : undefined);
    await copy();

    expect(await bucket.contents()).toEqual({ a: "content", b: "content" });
  });

  it("finds an overwritten version past an empty page", async () => {
    const { front, store } = await behindStandIn();
    front.intercept = ({ url }) =>
      url.includes("marker=") ? page(blob("", "<VersionId>v1</VersionId>")) : page("", "on");

    expect(await store.findKept({ key: "a", etag: "0x1", size: 512, modifiedAt: 1000 })).toMatchObject({
      versionId: "v1",
    });
  });

  it("leaves a blob that has snapshots, and says so", async () => {
    const { bucket, store } = await behindStandIn();
    await bucket.client.getBlobClient("a").createSnapshot();

    await expect(store.delete("a")).rejects.toThrow("Tripline deletes no snapshots");
  });

  it.each(["https://shop.dfs.core.windows.net", "https://shop.z7.dfs.storage.azure.net"])(
    "is reached through the Blob endpoint when given %s",
    (endpoint) => {
      expect(blobEndpoint(azureConnection({ endpoint }))).toBe(endpoint.replace("dfs", "blob"));
    },
  );
});

it("does not read a queue of the same name in the connection string's account when given another's URL", async () => {
  const connection = azureConnection((await azureBucket()).connection());

  await expect(openAzureQueue(bareHost, connection, "http://127.0.0.1:1/other/events")).rejects.toThrow(
    "is not in the account",
  );
});
