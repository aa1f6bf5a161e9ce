import { join } from "node:path";
import avro from "avsc";
import Broker from "kafkajs/src/broker/index.js";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { parseIon } from "../../src/model/ion.ts";
import { startHttpServer } from "../support/http-server.ts";
import { storedFile } from "../support/one-task.ts";
import { probe } from "../support/probe.ts";
import { runKafkaTool } from "../support/servers/kafka.ts";
import { lacks } from "../support/servers/lacks.ts";
import { startService } from "../support/service.ts";
import { postgres } from "../support/stores.ts";
import { FROM_THE_START, newTopic, started, whenHealthy } from "./support.ts";

const lacksPostgres = await lacks("postgres");

describe.skipIf(await lacks("kafka"))("a Kafka trigger", { timeout: 120_000 }, () => {
  it("reads the Java producer's four compressions and its committed transactions, and no aborted record", async () => {
    const topic = await newTopic();
    await runKafkaTool(join(import.meta.dirname, "WriteBatches.java"), [
      topic.properties["bootstrap.servers"],
      topic.name,
    ]);
    await topic.send({ key: "last", value: "" });
    await using service = await startService();
    // So small that each fetch holds one batch, and most begin in the middle of a transaction.
    const properties = { ...FROM_THE_START, "max.partition.fetch.bytes": 1 };
    await service.deploy(
      { triggers: [topic.trigger({ properties })] },
      { id: "whole", triggers: [topic.trigger({ groupId: undefined, properties: FROM_THE_START })] },
    );

    const keys = ["gzip", "snappy", "lz4", "zstd", "committed", "committed after an abort", "last"];
    await expect.poll(() => started(service, "key", "test/flow")).toEqual(keys);
    await expect.poll(() => started(service, "key", "test/whole")).toEqual(keys);
    expect((await started(service, "value", "test/flow")).slice(0, 4)).toEqual(Array(4).fill("x".repeat(200_000)));
    await expect.poll(() => service.trigger("read")).toMatchObject({ lag: 0 });
  });

  it("skips no record when the broker answers with none though it has some, as slow tiered storage does", async () => {
    const topic = await newTopic();
    await topic.send("a", "b", "c");
    const { fetch } = Broker.prototype;
    let emptyAnswers = 2;
    const slow = vi.spyOn(Broker.prototype, "fetch").mockImplementation(async function (request) {
      const answer = await fetch.call(this, request);
      if (emptyAnswers-- > 0) answer.responses[0].partitions[0].messages = [];
      return answer;
    });
    onTestFinished(() => slow.mockRestore());
    await using service = await startService();
    await service.deploy({ triggers: [topic.trigger({ properties: FROM_THE_START })] });
    await expect.poll(topic.committed).toBe(3);

    expect(emptyAnswers).toBeLessThan(0);
    expect(await started(service)).toEqual(["a", "b", "c"]);
  });

  it("begins at the end once, and keeps what it cannot decode or filters out without stopping", async () => {
    const topic = await newTopic();
    await topic.send('{"n":0}');
    await using service = await startService();
    await service.deploy({
      triggers: [topic.trigger({ valueDeserializer: "JSON", headerFilters: { kind: "order" } })],
    });
    await whenHealthy(service);
    await service.stop();

    const headers = { kind: ["draft", "order"] };
    const values = ['{"n":9007199254740993}', "oops", Buffer.from([0xff]), null];
    await topic.send(...values.map((value) => ({ value, headers })), '{"n":2}');
    await service.start();
    await expect.poll(topic.committed).toBe(6);
    expect(await service.events()).toMatchObject([
      {
        outcome: "STARTED",
        data: { value: { n: 9007199254740993n }, offset: 1, headers: [{ kind: "draft" }, { kind: "order" }] },
      },
      {
        outcome: "INVALID",
        reason: expect.stringMatching(/offset 2 of .* cannot be read as JSON/),
        data: { value: "oops" },
      },
      { outcome: "INVALID", data: { valueBase64: "/w==" } },
      { outcome: "STARTED", data: { value: null } },
      { outcome: "FILTERED" },
    ]);
  });

  it("keeps the bytes of a header that is not text", async () => {
    const topic = await newTopic();
    await topic.send(
      { value: "a", headers: { kind: "order", trace: Buffer.from([0xff, 0x00]) } },
      { value: "b", headers: { kind: "order" } },
    );
    await using service = await startService();
    await service.deploy({ triggers: [topic.trigger({ properties: FROM_THE_START })] });
    await expect.poll(topic.committed).toBe(2);

    const [binary, plain] = await service.events();
    expect(binary.data.headersBase64).toEqual([{ kind: "b3JkZXI=" }, { trace: "/wA=" }]);
    expect(plain.data).not.toHaveProperty("headersBase64");
  });

  it("batches a flood in bulk, and runs none of it again when its group is wound back", async () => {
    const topic = await newTopic();
    const values = Array.from({ length: 600 }, (_, n) => String(n));
    await topic.send(...values);
    await using service = await startService();
    await service.deploy({ triggers: [topic.trigger({ properties: FROM_THE_START, batch: { size: 300 } })] });
    const batched = async () => (await started(service, "events")).flat().map(({ value }) => value);
    await expect.poll(batched).toEqual(values);
    await expect.poll(topic.committed).toBe(600);
    expect(await service.events()).toHaveLength(2);

    await service.stop();
    await topic.admin.setOffsets({
      groupId: topic.name,
      topic: topic.name,
      partitions: [{ partition: 0, offset: "450" }],
    });
    await service.start();

    await expect.poll(topic.committed).toBe(600);
    expect((await service.events()).slice(2).map(({ outcome }) => outcome)).toEqual(Array(150).fill("DUPLICATE"));
    expect(await batched()).toEqual(values);
  });

  it("begins at the end of a topic that is added to it", async () => {
    const [first, second] = await Promise.all([newTopic(), newTopic()]);
    await second.send("history");
    await using service = await startService();
    await service.deploy({ triggers: [first.trigger({ groupId: second.name })] });
    await whenHealthy(service);
    await service.deploy({ triggers: [second.trigger({ topic: [first.name, second.name] })] });
    await expect.poll(second.committed).toBe(1);
    await second.send("news");
    await expect.poll(() => started(service)).toEqual(["news"]);
  });

  it("commits nothing that the store did not take, and runs nothing twice when it reads a record again", async () => {
    const topic = await newTopic();
    await using service = await startService();
    await service.deploy({ triggers: [topic.trigger()] });
    await whenHealthy(service);

    const { store } = service.service;
    const commit = store.commit.bind(store);
    let fault: "refused" | "answer lost" | undefined = "refused";
    vi.spyOn(store, "commit").mockImplementation(async (change, options) => {
      if (change.kind !== "admit" || change.events.length === 0 || !fault) return commit(change, options);
      if (fault === "answer lost") await commit(change, options);
      throw new Error(`The write was ${fault}`);
    });
    await topic.send("a");
    await expect.poll(async () => (await service.trigger("read")).lastError).toContain("refused");
    fault = "answer lost";
    await expect.poll(() => started(service)).toEqual(["a"]);
    expect(await topic.committed()).toBe(0);
    fault = undefined;
    await expect.poll(topic.committed).toBe(1);
    expect(await service.executions()).toHaveLength(1);
  });

  it("reads a topic that was deleted and made again from its start, and names records that it missed", async () => {
    const topic = await newTopic();
    await using service = await startService();
    await service.deploy({ triggers: [topic.trigger()] });
    await whenHealthy(service);
    await topic.send("a", "b");
    await expect.poll(topic.committed).toBe(2);

    await topic.admin.deleteTopics({ topics: [topic.name] });
    await topic.create();
    await topic.send("c", "d", "e");
    await expect.poll(() => started(service)).toEqual(["a", "b", "c", "d", "e"]);
    await expect.poll(topic.committed).toBe(3);

    await service.stop();
    await topic.send("lost", "f");
    await topic.admin.deleteTopicRecords({ topic: topic.name, partitions: [{ partition: 0, offset: "4" }] });
    await service.start();
    await expect.poll(async () => (await started(service)).slice(5)).toEqual(["f"]);
    await expect.poll(async () => (await service.trigger("read")).warning).toContain("Offsets 3 to 3");
  });

  it("leaves records in the topic while its flow is behind, shows the lag, and stays in its group", async () => {
    const topic = await newTopic();
    const { plugin } = probe();
    await using service = await startService({ plugins: [plugin] });
    const triggers = [
      topic.trigger({ properties: { ...FROM_THE_START, "session.timeout.ms": 4000, "heartbeat.interval.ms": 300 } }),
    ];
    await topic.send(...Array.from({ length: 4000 }, (_, n) => String(n)));
    await service.deploy({
      triggers,
      concurrency: { limit: 1 },
      tasks: [{ id: "slow", type: "test.Probe", hold: true }],
    });

    await expect.poll(async () => (await service.trigger("read")).lag).toBe(1000);
    const members = async () =>
      (await topic.admin.describeGroups([topic.name])).groups[0].members.map(({ memberId }) => memberId);
    const before = await members();
    await new Promise((resolve) => setTimeout(resolve, 4500));
    expect(await members()).toEqual(before);
    expect(await service.query("SELECT outcome, count(*) AS count FROM events GROUP BY outcome")).toEqual([
      { outcome: "STARTED", count: 3000 },
    ]);
  });

  it("shares a group with a trigger of another topic, and finds topics that come to match a pattern", async () => {
    const orders = await newTopic();
    await using service = await startService();
    const byPattern = { topic: undefined, topicPattern: `${orders.name}-.*` };
    await service.deploy({ triggers: [orders.trigger()] }, { id: "later", triggers: [orders.trigger(byPattern)] });
    await Promise.all([whenHealthy(service), whenHealthy(service, "test/later")]);
    await service.deploy({
      id: "writer",
      tasks: [
        {
          id: "send",
          type: "kafka.Produce",
          properties: orders.properties,
          topic: `${orders.name}-new`,
          from: { value: "refund" },
        },
      ],
    });
    expect((await service.run(undefined, "test/writer")).state).toBe("SUCCESS");
    await orders.send("order");
    await expect.poll(() => started(service, "value", "test/later")).toEqual(["refund"]);
    await expect.poll(() => started(service, "value", "test/flow")).toEqual(["order"]);
  });

  it("reads Avro through whichever registry answers, and waits while none does", async () => {
    const fields = [
      { name: "id", type: "long" },
      { name: "note", type: ["null", "string"], default: null },
      { name: "amount", type: ["int", "double"] },
      { name: "at", type: ["null", { type: "long", logicalType: "timestamp-millis" }] },
      { name: "price", type: { type: "bytes", logicalType: "decimal", precision: 9, scale: 2 } },
    ];
    const schema = JSON.stringify({ type: "record", name: "Order", fields });
    let isUp = false;
    let knowsSchema8 = false;
    const registry = await startHttpServer((response, { url }) => {
      if (!isUp) return response.writeHead(503).end("starting");
      if (url.endsWith("/ids/8") && !knowsSchema8) return response.writeHead(404).end('{"error_code":40403}');
      return response.end(JSON.stringify({ id: 7, schema }));
    });
    const broken = await startHttpServer((response) => response.writeHead(500).end());
    const serdeProperties = {
      "schema.registry.url": `${broken.url}, ${registry.url}/`,
      "basic.auth.user.info": "me:pass",
    };
    const topic = await newTopic();
    const order = { id: 1, note: "rush", amount: { double: 1.5 }, at: 1893456000000, price: Buffer.from([0xfb, 0x1e]) };
    const framed = (id: number) => ({
      value: Buffer.concat([Buffer.from([0, 0, 0, 0, id]), avro.Type.forSchema(JSON.parse(schema)).toBuffer(order)]),
    });
    await topic.send(framed(7), framed(8));

    await using service = await startService();
    const from = '{"value": {"id": 9007199254740993, "amount": 2, "at": "2030-01-01T00:00:00.000Z", "price": "1.28"}}';
    await service.deploy(
      {
        triggers: [topic.trigger({ valueDeserializer: "AVRO", serdeProperties, properties: FROM_THE_START })],
      },
      {
        id: "writer",
        tasks: [
          {
            id: "send",
            type: "kafka.Produce",
            properties: topic.properties,
            serdeProperties,
            topic: topic.name,
            valueSerializer: "AVRO",
            valueAvroSchema: schema,
            from,
          },
        ],
      },
    );
    await expect.poll(async () => (await service.trigger("read")).lastError).toContain("registry answered 503");
    isUp = true;
    expect((await service.run(undefined, "test/writer")).messages).toEqual([]);

    const at = "2030-01-01T00:00:00.000Z";
    await expect
      .poll(() => started(service))
      .toEqual([
        { id: 1, note: "rush", amount: 1.5, at, price: "-12.50" },
        { id: 9007199254740993n, note: null, amount: 2, at, price: "1.28" },
      ]);
    expect((await service.events())[1]).toMatchObject({
      outcome: "INVALID",
      reason: expect.stringMatching(/no schema 8/),
    });
    expect(registry.requests.at(-1)?.headers.authorization).toBe(`Basic ${btoa("me:pass")}`);

    knowsSchema8 = true;
    await topic.send(framed(8));
    await expect.poll(() => started(service)).toHaveLength(3);
  });

  it("polls records into files, each in one file even when a commit is lost", async () => {
    const topic = await newTopic();
    await topic.send("1", "2", "oops", "3");
    await using service = await startService();
    const keys = {
      type: "kafka.Trigger",
      interval: "PT0.2S",
      pollDuration: "PT0.1S",
      maxRecords: 2,
      valueDeserializer: "JSON",
    };
    const { store } = service.service;
    const commit = store.commit.bind(store);
    vi.spyOn(store, "commit").mockImplementation(async (change, options) => {
      const result = await commit(change, options);
      if (change.kind === "admit" && change.events.length === 1)
        throw new Error("It dies before it commits the offsets.");
      return result;
    });
    await service.deploy({ triggers: [topic.trigger({ ...keys, properties: FROM_THE_START })] });
    await expect.poll(topic.committed).toBe(4);

    const files = [];
    for (const { outcome, data } of await service.events()) {
      const rows = await parseIon(String(await storedFile(service, data.uri)));
      files.push([outcome, data.messagesCount, rows.map(({ value }) => value)]);
    }
    expect(files).toEqual([
      ["STARTED", 2, [1, 2]],
      ["STARTED", 1, [3]],
      ["INVALID", 1, ["oops"]],
    ]);
  });

  it.skipIf(lacksPostgres)("shares its partitions among the nodes, and goes on when one leaves", async () => {
    const topic = await newTopic({ partitions: 4 });
    const settings = await postgres.create();
    await using first = await startService({ settings });
    await first.deploy({ triggers: [topic.trigger()] });
    await whenHealthy(first);
    await using second = await startService({ settings: { ...settings, flows: first.settings.flows } });
    const group = async () => (await topic.admin.describeGroups([topic.name])).groups[0];
    const sendAll = (round: string) =>
      topic.send(...[0, 1, 2, 3].map((partition) => ({ partition, value: round + partition })));

    await sendAll("a");
    await expect.poll(group).toMatchObject({ state: "Stable", members: [{}, {}] });
    await sendAll("b");
    await first.stop();
    await sendAll("c");
    await expect.poll(topic.committed).toBe(12);
    expect((await started(second)).sort()).toEqual(
      ["a", "b", "c"].flatMap((round) => [0, 1, 2, 3].map((n) => round + n)),
    );
  });
});
