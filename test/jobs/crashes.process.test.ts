import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { S3 } from "@aws-sdk/client-s3";
import Sqlite from "better-sqlite3";
import * as fc from "fast-check";
import { describe, expect, it } from "vitest";
import { spawnCli, spawnServe } from "../support/cli.ts";
import { startHttpServer } from "../support/http-server.ts";
import { shared } from "../support/run/shared.ts";
import { scratchFolder } from "../support/scratch.ts";
import { lacks } from "../support/servers/lacks.ts";
import { deliverWebhook, HOOK, keepDoing, report, tryWebhook, writeFlows } from "../support/traffic.ts";

function query(data: string, sql: string) {
  const database = new Sqlite(join(data, "tripline.db"), { readonly: true });
  try {
    return database.prepare<[], Record<string, string | number>>(sql).all();
  } finally {
    database.close();
  }
}

describe.skipIf(await lacks("minio"))("a service that is killed at random moments", () => {
  it("runs each webhook that it acknowledged, and each object, as exactly one execution", async () => {
    const { endpoint, region, credentials } = await shared("minio");
    const s3 = new S3({ endpoint, region, credentials, forcePathStyle: true });
    const bucket = randomUUID();
    await s3.createBucket({ Bucket: bucket });
    const listener = await startHttpServer();
    const keys = { accessKeyId: credentials.accessKeyId, secretKeyId: credentials.secretAccessKey };
    const landed = { id: "landed", type: "minio.Trigger", endpoint, bucket, ...keys, interval: "PT0.2S" };
    const cwd = scratchFolder();
    await writeFlows(cwd, [
      { id: "plain", triggers: [HOOK], tasks: [report(listener.url)] },
      { id: "keyed", triggers: [HOOK], concurrency: { limit: 3 }, tasks: [report(listener.url)] },
      { id: "objects", triggers: [landed], tasks: [report(listener.url, "{{ trigger.object.key }}")] },
    ]);
    let service = await spawnServe([], { cwd });

    const acknowledged = { plain: new Map<string, string>(), keyed: new Map<string, string>() };
    const sendOnce = async (n: number) => {
      const id = await tryWebhook(service.api.url, "plain", n);
      if (id) acknowledged.plain.set(`${n}`, id);
    };
    const sendUntilTaken = async (n: number) =>
      acknowledged.keyed.set(`${n}`, await deliverWebhook(() => [service.api.url], "keyed", n));
    const upload = (n: number) => s3.putObject({ Bucket: bucket, Key: `${n}`, Body: "content" });
    const senders = [
      keepDoing(sendOnce, { lanes: 8, restMs: 10 }),
      keepDoing(sendUntilTaken, { restMs: 10 }),
      keepDoing(upload, { lanes: 1, restMs: 30 }),
    ];
    for (const lifetime of await fc.sample(fc.noBias(fc.integer({ min: 0, max: 1200 })), { numRuns: 10 })) {
      const before = listener.requests.length;
      await expect.poll(() => listener.requests.length).toBeGreaterThan(before + 20);
      await sleep(lifetime);
      await service.stop("SIGKILL");
      service = await spawnServe([], { cwd });
    }
    const [, , uploads] = await Promise.all(senders.map((sender) => sender.stop()));

    const stored = (flow: string) => query(service.data, `SELECT id FROM executions WHERE flow = 'test/${flow}'`);
    await expect.poll(() => stored("objects").length).toBeGreaterThanOrEqual(uploads);
    await expect.poll(() => query(service.data, "SELECT id FROM executions WHERE state <> 'SUCCESS'")).toEqual([]);

    // A task that was in flight runs again, but as the same execution: so each event must map to just one.
    const ran = (flow: string) => {
      const reports = listener.requests.filter(({ url }) => url === `/${flow}`).map(({ body }) => JSON.parse(body));
      const byEvent = new Map<string, string>(reports.map(({ what, execution }) => [what, execution]));
      expect(new Set(byEvent.values())).toEqual(new Set(stored(flow).map(({ id }) => id)));
      return byEvent;
    };
    expect(ran("keyed")).toEqual(acknowledged.keyed);
    expect(new Set(ran("objects").keys())).toEqual(new Set(Array.from({ length: uploads }, (_, n) => `${n}`)));
    // A request that was stored just before a kill runs although its sender got no answer.
    const plain = ran("plain");
    expect([...acknowledged.plain].filter(([n, id]) => plain.get(n) !== id)).toEqual([]);
    expect(acknowledged.plain.size).toBeGreaterThan(0);
  });
});

describe("an execution that keeps crashing the service", () => {
  it("is tried alone and then failed, and takes no bystander with it", async () => {
    const inFlight = new Set<string>();
    let deaths = 0;
    // Plays the crash. For as long as the two run together, it waits until both are in flight.
    const listener = await startHttpServer((response, { url }) => {
      inFlight.add(url);
      if (deaths < 3 ? inFlight.size === 2 : url === "/poison") service.child.kill("SIGKILL");
      else if (deaths >= 3) response.end();
    });
    const cwd = scratchFolder();
    const flows = ["poison", "bystander"].map((id) => ({ id, triggers: [HOOK], tasks: [report(listener.url)] }));
    await writeFlows(cwd, flows);
    const serve = () => spawnCli(["serve", "--port", "0", "--disk-reserve", "0"], { cwd });
    const first = await spawnServe([], { cwd });
    let service: Awaited<ReturnType<typeof serve>> = first;
    const poison = await tryWebhook(first.api.url, "poison", 0);
    void tryWebhook(first.api.url, "bystander", 0);

    for (;;) {
      await service.ended;
      inFlight.clear();
      if (++deaths === 5) break;
      service = await serve();
    }
    const { data } = await spawnServe([], { cwd });

    await expect
      .poll(() => query(data, "SELECT flow, state FROM executions ORDER BY flow"))
      .toEqual([
        { flow: "test/bystander", state: "SUCCESS" },
        { flow: "test/poison", state: "FAILED" },
      ]);
    expect(listener.requests.filter(({ url }) => url === "/poison")).toHaveLength(5);
    expect(JSON.stringify(query(data, `SELECT lines FROM logs WHERE executionId = '${poison}'`))).toContain(
      "The service died 5 times in a row",
    );
  });
});
