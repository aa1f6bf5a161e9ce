import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { startFactory } from "../data-factory/stand-in.ts";
import { azureBucket, s3Bucket } from "../storage/support/buckets.ts";
import { manualClock } from "../support/clock.ts";
import { shared } from "../support/run/shared.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { serve } from "./support.ts";

async function bucketWith(objects: Record<string, string> = {}) {
  const bucket = await s3Bucket();
  for (const [key, content] of Object.entries(objects)) await bucket.put(key, content);
  return { bucket, env: { ENV_BUCKET: bucket.name }, connections: { "aws.s3": bucket.connection() } };
}

async function emptyContainer() {
  const container = await azureBucket();
  const { connectionString } = await shared("azurite");
  return { container, env: { ENV_CONTAINER: container.name, TRIPLINE_SECRET_AZURE_STORAGE: connectionString } };
}

it("joins a finished Spark folder, and leaves an unfinished one", async () => {
  const { container, env } = await emptyContainer();
  const blobs = { "a/part-0.json": "1\n", "a/part-1.json": "2\n", "a/_SUCCESS": "", "b/part-0.json": "3\n" };
  for (const [name, content] of Object.entries(blobs)) await container.put(`exports/${name}`, content);

  await (await serve("spark_output_folder", { env })).succeeds();

  expect((await container.contents())["joined/a.jsonl"]).toBe("1\n2\n");
});

describe.skipIf(await lacks("minio"))("with S3", () => {
  it("archives a file after loading it", async () => {
    const s3 = await bucketWith({ "incoming/eu/a.csv": "id\n1\n" });

    const { sentTo } = await serve("archive_after_load", s3);

    await expect.poll(s3.bucket.contents).toEqual({ "done/eu/a.csv": "id\n1\n" });
    expect(sentTo("/imports")).toMatchObject([{ body: expect.stringMatching(/filename="a.csv".*id\n1\n/s) }]);
  });

  it("mirrors objects into Azure", async () => {
    const objects = { "shared/a.txt": "one", "shared/empty": "" };
    const [s3, azure] = [await bucketWith(objects), await emptyContainer()];

    await (await serve("copy_s3_to_azure", { ...s3, env: { ...s3.env, ...azure.env } })).succeeds(2);

    expect(await azure.container.contents()).toEqual(objects);
  });

  it("builds only the day whose files are all there", async () => {
    const keys = ["1/customers", "1/orders", "2/customers", "2/orders", "2/products"];
    const s3 = await bucketWith(Object.fromEntries(keys.map((key) => [`daily/${key}.csv`, "x"])));

    const { succeeds, bodies } = await serve("wait_for_a_set_of_files", s3);

    await succeeds();
    expect(bodies("/builds")).toEqual([{ folder: `${s3.bucket.name}/daily/2` }]);
  });

  it("tells of a file that has not come in time", async () => {
    const clock = manualClock("2030-01-02T05:00:00Z");
    const { succeeds, slack } = await serve("missing_file_alert", { ...(await bucketWith()), clock });

    clock.advance("PT1H1S");

    await succeeds();
    expect(slack()).toEqual([expect.stringContaining("No bank statement yet.")]);
  });

  it("starts a pipeline for a file", async () => {
    const factory = await startFactory();
    const s3 = await bucketWith({ "landing/a.csv": "abc" });
    const env = {
      ...s3.env,
      ENV_AZURE_SUBSCRIPTION_ID: "sub",
      ENV_ADF_RESOURCE_GROUP: "data",
      ENV_ADF_FACTORY: "shop",
    };
    const connections = { ...s3.connections, "azure.datafactory": factory.connection };

    await (await serve("data_factory_from_s3", { env, connections })).succeeds();

    expect(factory.starts).toMatchObject([{ body: '{"key":"landing/a.csv","size":3}' }]);
  });

  it("converts a dropped CSV file, and moves it away", async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "stock.csv"), "sku;count\r\n007;3\r\n");
    const s3 = await bucketWith();

    await serve("csv_folder_to_json", { ...s3, env: { ...s3.env, ENV_FOLDER: folder } });

    await expect.poll(() => existsSync(join(folder, "done/stock.csv"))).toBe(true);
    expect(await s3.bucket.contents()).toEqual({ "converted/stock.jsonl": '{"sku":"007","count":"3"}\n' });
  });

  it("rolls a day up once its hours are fetched", async () => {
    const s3 = await bucketWith();
    const clock = manualClock("2027-01-02T00:05:00Z");
    const reply = ({ url }: { url: string }) => `${Number(/from=.*?T(\d\d)/.exec(url)?.[1])}\n`;

    await (await serve(["hourly_extract", "daily_rollup"], { ...s3, clock, reply })).succeeds();

    const hours = Array.from({ length: 24 }, (_, hour) => `${hour}\n`);
    expect((await s3.bucket.contents())["daily/2027-01-01.jsonl"]).toBe(hours.join(""));
  });

  it("asks for the changes after the last cursor", async () => {
    const s3 = await bucketWith();
    const clock = manualClock();
    const { succeeds, sentTo } = await serve("sync_from_a_cursor", { ...s3, clock, reply: () => '{"cursor": "c1"}' });

    for (const count of [1, 2]) {
      clock.advance("PT10M");
      await succeeds(count);
    }

    expect(sentTo("/changes").map(({ url }) => url)).toEqual(["/changes?after=", "/changes?after=c1"]);
    expect(Object.keys(await s3.bucket.contents())).toHaveLength(2);
  });
});
