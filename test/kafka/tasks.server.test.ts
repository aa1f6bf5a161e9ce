import Broker from "kafkajs/src/broker/index.js";
import { createErrorFromCode } from "kafkajs/src/protocol/error.js";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { parseIon } from "../../src/model/ion.ts";
import { toJson } from "../../src/model/json.ts";
import { runOnce, serviceWith, storedFile } from "../support/one-task.ts";
import { runKafkaTool } from "../support/servers/kafka.ts";
import { lacks } from "../support/servers/lacks.ts";
import { newTopic } from "./support.ts";

describe.skipIf(await lacks("kafka"))("the Kafka tasks", { timeout: 120_000 }, () => {
  it("write each compression so that the Java consumer reads it", async () => {
    const topic = await newTopic();
    const compressions = ["gzip", "snappy", "lz4", "zstd"];
    const tasks = compressions.map((compression) => ({
      id: compression,
      type: "kafka.Produce",
      topic: topic.name,
      properties: { ...topic.properties, "compression.type": compression },
      from: [{ value: compression }],
    }));
    expect((await runOnce(tasks)).messages).toEqual([]);
    const where = ["--bootstrap-server", topic.properties["bootstrap.servers"], "--topic", topic.name];
    const limits = [
      "--partition",
      "0",
      "--offset",
      "earliest",
      "--max-messages",
      "4",
      "--isolation-level",
      "read_committed",
    ];
    const printed = await runKafkaTool("org.apache.kafka.tools.consumer.ConsoleConsumer", [...where, ...limits]);
    expect(printed.trim().split("\n").slice(-4)).toEqual(compressions);
  });

  it("copy a topic through a row file, with its keys, values, headers and times", async () => {
    const [from, to] = await Promise.all([newTopic(), newTopic()]);
    const write = {
      type: "kafka.Produce",
      properties: from.properties,
      keySerializer: "LONG",
      valueSerializer: "JSON",
    };
    const read = {
      type: "kafka.Consume",
      properties: from.properties,
      keyDeserializer: "LONG",
      valueDeserializer: "JSON",
    };
    const record = {
      key: "9007199254740993",
      value: "{{ trigger.body }}",
      headers: { via: "test" },
      timestamp: "2020-01-02T03:04:05Z",
    };
    const body = { note: 'a "quoted" {{ word }}' };
    const { out, service } = await runOnce(
      [
        { ...write, id: "write", topic: from.name, from: record },
        { ...read, id: "read", topic: from.name },
        { ...write, id: "copy", topic: to.name, from: "{{ outputs.read.uri }}" },
        { ...read, topic: to.name },
      ],
      body,
    );
    const text = String(await storedFile(service, out.uri));
    expect(text).toContain("timestamp:2020-01-02T03:04:05.000Z");
    expect(await parseIon(text)).toMatchObject([
      { key: 9007199254740993n, value: body, topic: to.name, headers: [{ via: "test" }] },
    ]);
  });

  it("send all of a list or none of it", async () => {
    const topic = await newTopic();
    const where = { topic: topic.name, properties: { ...topic.properties, "max.request.size": 1 } };
    const from = ["1", "2", "three"].map((value) => ({ value }));
    const { task, out } = await runOnce([
      { id: "write", type: "kafka.Produce", ...where, valueSerializer: "INTEGER", from, allowFailure: true },
      { type: "kafka.Consume", ...where, pollDuration: "PT0.5S" },
    ]);
    expect(toJson(task("write")?.attempts)).toContain("cannot be written as INTEGER");
    expect(out.messagesCount).toBe(0);
  });

  it.each([
    { what: "wait for a transaction's coordinator that is starting", code: 15, error: undefined },
    { what: "say so when they are refused a transaction", code: 53, error: expect.stringContaining("Allow ids") },
  ])("$what", async ({ code, error }) => {
    const topic = await newTopic();
    const finding = vi.spyOn(Broker.prototype, "findGroupCoordinator");
    onTestFinished(() => finding.mockRestore());
    for (let refusals = 0; refusals < 6; refusals++) finding.mockRejectedValueOnce(createErrorFromCode(code));
    const task = { type: "kafka.Produce", topic: topic.name, properties: topic.properties, from: [{ value: "a" }] };

    expect((await runOnce(task)).error).toEqual(error);
  });

  it("go on in a group from where the last run stopped", async () => {
    const topic = await newTopic();
    await topic.send("a", "b", "c");
    const keys = {
      topic: topic.name,
      properties: topic.properties,
      groupId: topic.name,
      since: "2020-01-01",
      maxRecords: 2,
    };
    const { run } = await serviceWith({ type: "kafka.Consume", ...keys });
    expect([(await run()).out.messagesCount, (await run()).out.messagesCount]).toEqual([2, 1]);
  });

  it("leave no timer spinning on a connection that is kept idle", async () => {
    const topic = await newTopic();
    await runOnce({ type: "kafka.Produce", topic: topic.name, properties: topic.properties, from: { value: "a" } });
    const timers = vi.spyOn(globalThis, "setTimeout");
    await new Promise((resolve) => setTimeout(resolve, 300));
    expect(timers.mock.calls.filter(([, delay]) => Number(delay) < 0)).toEqual([]);
  });
});
