// Runs three flows from a public Kestra tutorial, which are not part of the project.
// TRIPLINE_TEST_TUTORIAL names their folder.
import { randomUUID } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CreateBucketCommand, PutObjectCommand, S3Client } from "@aws-sdk/client-s3";
import { afterEach, describe, expect, it, vi } from "vitest";
import { parse, stringify } from "yaml";
import { manualClock } from "../support/clock.ts";
import { startServed } from "../support/http.ts";
import { startHttpServer } from "../support/http-server.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startMinio } from "../support/servers/minio.ts";
import { pythonInContainers, startPodman } from "../support/servers/podman.ts";
import { locate, run } from "../support/servers/programs.ts";
import { startService } from "../support/service.ts";

const folder = process.env.TRIPLINE_TEST_TUTORIAL;
const ORDERS = "quantity,price\n2,1.5\n0,9\n4,10\n";

/** The flow, with its download and its trigger pointed at local servers. */
function tutorialFlow(name: string, { downloadUrl, s3Endpoint }: Record<string, string> = {}) {
  const flow = parse(readFileSync(join(folder, `${name}.yaml`), "utf8"));
  for (const task of flow.tasks) if (task.uri) task.uri = downloadUrl;
  for (const trigger of flow.triggers ?? []) if (trigger.bucket) trigger.endpointOverride = s3Endpoint;
  return { ...flow, key: `${flow.namespace}/${flow.id}`, source: stringify(flow) };
}

async function expectParquetOutput(service: Awaited<ReturnType<typeof startServed>>, id: string) {
  const { state, outputs, messages } = await service.finished(id);
  expect({ state, messages }).toMatchObject({ state: "SUCCESS" });
  const reply = await service.api.fetch(`/executions/${id}/file?path=${encodeURIComponent(outputs.parquet_file)}`);
  expect(reply.status).toBe(200);
  const file = join(scratchFolder(), "orders.parquet");
  writeFileSync(file, Buffer.from(await reply.arrayBuffer()));
  const read = "import pandas, sys; print(pandas.read_parquet(sys.argv[1]).total.tolist())";
  expect((await run(await locate("python"), ["-c", read, file])).stdout).toBe("[3.0, 40.0]\n");
}

describe.skipIf(!folder || (await lacks("python", "podman", "minio")))("the tutorial's flows", () => {
  afterEach(() => vi.unstubAllEnvs());

  it("greet every minute", async () => {
    const clock = manualClock("2030-01-01T08:30:30Z");
    await using service = await startService({ clock });
    await service.deploy(tutorialFlow("morning_report").source);
    await service.idle();
    clock.advance("PT30S");
    await expect.poll(() => service.states()).toEqual(["SUCCESS"]);
    const [{ id }] = await service.executions();
    expect((await service.execution(id)).messages).toEqual([expect.stringContaining("2030-01-01T08:31:00")]);
  });

  it("turn a download into Parquet, as a local process", async () => {
    vi.stubEnv("PATH", `${dirname(await locate("python"))}:${process.env.PATH}`);
    const { url } = await startHttpServer((response) => response.end(ORDERS));
    const flow = tutorialFlow("csv_to_parquet", { downloadUrl: url });
    await using service = await startServed({ settings: { taskRunner: "process" } });
    await service.deploy(flow.source);
    await expectParquetOutput(service, await service.begin(undefined, flow.key));
  });

  it("run in a container when an object lands, and tell Slack after five failed downloads", async () => {
    await using minio = await startMinio();
    const { region, endpoint, credentials } = minio;
    const s3 = new S3Client({ region, endpoint, credentials, forcePathStyle: true });
    let status = 200;
    const source = await startHttpServer((response) => response.writeHead(status).end(ORDERS));
    const flow = tutorialFlow("orders_pipeline", { downloadUrl: source.url, s3Endpoint: endpoint });
    const [{ bucket, prefix }] = flow.triggers;
    await s3.send(new CreateBucketCommand({ Bucket: bucket }));
    await s3.send(new PutObjectCommand({ Bucket: bucket, Key: prefix + randomUUID(), Body: "x" }));

    const { folders, path } = await pythonInContainers();
    await using podman = await startPodman({ sharing: folders });
    await podman.importImage(flow.tasks[1].containerImage, path);
    for (const [name, value] of Object.entries(podman.env)) vi.stubEnv(name, value);

    const slack = await startHttpServer();
    const clock = manualClock(new Date().toISOString());
    const env = {
      SECRET_SLACK_WEBHOOK: btoa(slack.url),
      SECRET_AWS_ACCESS_KEY_ID: btoa(credentials.accessKeyId),
      SECRET_AWS_SECRET_KEY_ID: btoa(credentials.secretAccessKey),
    };
    await using service = await startServed({ clock, env });
    await service.deploy(flow.source);
    await expect.poll(async () => (await service.executions()).length).toBe(1);
    await expectParquetOutput(service, (await service.executions())[0].id);

    status = 404;
    source.requests.length = 0;
    const id = await service.begin(undefined, flow.key);
    for (let tries = 1; tries < 5; tries++) {
      await expect.poll(() => source.requests.length).toBe(tries);
      await service.idle();
      clock.advance("PT10S");
    }
    expect((await service.finished(id)).state).toBe("FAILED");
    expect(source.requests).toHaveLength(5);
    expect(slack.requests.map(({ body }) => JSON.parse(body))).toEqual([{ text: expect.stringContaining(id) }]);
  });
});
