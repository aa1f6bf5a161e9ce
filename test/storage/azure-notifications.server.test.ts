import { QueueServiceClient } from "@azure/storage-queue";
import { describe, expect, it } from "vitest";
import { azureBucket, blobEvent, uniqueName } from "./support/buckets.ts";
import { NOTE_CHANGE, watching } from "./support/watching.ts";

async function pushedContainer(keys = {}, flow = {}) {
  const bucket = await azureBucket();
  const watch = await watching({ ...bucket.trigger, notifications: { key: "key" }, ...keys }, flow);
  const event = (name: string, type?: string, data?: Record<string, unknown>) =>
    blobEvent(bucket.azurite.accountName, bucket.name, name, type, data);
  return {
    bucket,
    watch,
    event,
    tell: (name: string, api: string) => watch.service.push([event(name, "BlobCreated", { api })]),
  };
}

describe("blob events", () => {
  it("run once for a Data Lake upload, when it is complete", async () => {
    const { bucket, watch, tell } = await pushedContainer();
    await bucket.put("a", "");
    await tell("a", "CreateFile");
    await bucket.put("a", "content");
    await tell("a", "FlushWithClose");

    expect(await watch.runs()).toEqual(["a"]);
  });

  it.each([
    [false, ["FILTERED", "STARTED"]],
    [true, ["FILTERED", "EMPTY"]],
  ])("for an empty marker, with ignoreEmpty %s, end as %j", async (ignoreEmpty, outcomes) => {
    const { bucket, watch, tell } = await pushedContainer({ ignoreEmpty });
    for (const api of ["CreateFile", "FlushWithClose"]) {
      await bucket.put("_SUCCESS", "");
      await tell("_SUCCESS", api);
    }

    expect(await watch.outcomes()).toEqual(outcomes);
  });

  it("count every way to finish a write, and not the opening of an SFTP upload", async () => {
    const { bucket, watch, tell } = await pushedContainer();
    const finishing = ["PutBlob", "PutBlockList", "CopyBlob", "FlushWithClose", "SftpCommit"];
    for (const api of [...finishing, "SftpCreate"]) {
      await bucket.put(api, "x");
      await tell(api, api);
    }

    expect(await watch.runs()).toEqual(finishing);
  });

  it("take a rename for a delete and a creation", async () => {
    const { bucket, watch, event, tell } = await pushedContainer(
      { on: ["CREATE", "DELETE"] },
      { tasks: [NOTE_CHANGE] },
    );
    await bucket.put("old name", "x");
    await tell("old name", "PutBlob");
    await bucket.remove("old name");
    await bucket.put("new/blobs/name", "x");
    const sourceUrl = `https://tripline.dfs.core.windows.net/${bucket.name}/old%20name`;
    await watch.service.push([event("new/blobs/name", "BlobRenamed", { api: "RenameFile", sourceUrl })]);

    expect(await watch.runs()).toEqual(["CREATE old name", "DELETE old name", "CREATE new/blobs/name"]);
  });

  it("never fire for a Data Lake directory", async () => {
    const { bucket, watch, tell } = await pushedContainer({ ignoreEmpty: false });
    await bucket.client.getBlockBlobClient("in/2030").upload("", 0, { metadata: { hdi_isfolder: "true" } });
    await tell("in/2030", "PutBlob");
    await watch.poll();

    expect(await watch.runs()).toEqual([]);
  });

  it("are read as CloudEvents too, and one bad or foreign event does not stop the others", async () => {
    const { bucket, watch, event } = await pushedContainer();
    for (const name of ["a", "foreign"]) await bucket.put(name, "x");
    const { id, topic: source, eventType: type, subject, data } = event("a");
    const delivery = [
      { id: 7 },
      blobEvent("another", bucket.name, "foreign"),
      { specversion: "1.0", id, source, type, subject, data },
    ];

    expect(await watch.service.push(delivery)).toMatchObject({ status: 200 });
    expect(await watch.runs()).toEqual(["a"]);
    expect((await watch.outcomes()).sort()).toEqual(["FILTERED", "INVALID", "STARTED"]);
  });

  it("are preceded by a handshake, which starts nothing", async () => {
    const { watch } = await pushedContainer();
    const validation = {
      id: "1",
      eventType: "Microsoft.EventGrid.SubscriptionValidationEvent",
      data: { validationCode: "abc" },
    };
    const options = { method: "OPTIONS", headers: { "WebHook-Request-Origin": "eventgrid.azure.net" } };

    expect((await watch.service.push([validation])).json()).toEqual({ validationResponse: "abc" });
    expect((await watch.service.push("", options)).headers).toMatchObject({
      "webhook-allowed-origin": "eventgrid.azure.net",
    });
    expect(await watch.outcomes()).toEqual([]);
  });

  it.each(["name", "URL"])("are read from a storage queue given by its %s, in base64 or as text", async (form) => {
    const bucket = await azureBucket();
    const { connectionString, blobEndpoint: endpoint, accountName, accountKey } = bucket.azurite;
    const queue = QueueServiceClient.fromConnectionString(connectionString).getQueueClient(uniqueName());
    await queue.create();
    for (const name of ["a", "b"]) await bucket.put(name, "x");
    await queue.sendMessage(btoa(JSON.stringify(bucket.notification("a")[0])));
    await queue.sendMessage("oops");
    await queue.sendMessage(JSON.stringify(bucket.notification("b")));
    const sharedKey = {
      connectionString: undefined,
      endpoint,
      sharedKeyAccountName: accountName,
      sharedKeyAccountAccessKey: accountKey,
    };
    const keys =
      form === "name"
        ? { notifications: { queue: queue.name } }
        : { ...sharedKey, notifications: { queue: queue.url } };
    const watch = await watching({ ...bucket.trigger, poll: false, ...keys });

    await expect.poll(async () => (await queue.getProperties()).approximateMessagesCount).toBe(0);
    expect(await watch.runs()).toEqual(["a", "b"]);
    expect(await watch.outcomes()).toContain("INVALID");
  });
});
