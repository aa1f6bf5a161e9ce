import { randomUUID } from "node:crypto";
import type { Message } from "kafkajs";
import { expect, onTestFinished } from "vitest";
import { loadKafkaJs } from "../../src/connectors/kafka/library.ts";
import { shared } from "../support/run/shared.ts";
import type { TestService } from "../support/service.ts";

/** A new topic, on the run's broker unless another is named. */
export async function newTopic({
  partitions = 1,
  replicas = 1,
  broker = "",
  settings = {} as Record<string, string>,
} = {}) {
  const address = broker || (await shared("kafka")).broker;
  const { Kafka, logLevel, Partitioners } = loadKafkaJs();
  const kafka = new Kafka({
    brokers: [address],
    logLevel: logLevel.NOTHING,
    retry: { retries: 30, maxRetryTime: 500 },
  });
  const admin = kafka.admin();
  const producer = kafka.producer({
    createPartitioner: Partitioners.DefaultPartitioner,
    allowAutoTopicCreation: false,
  });
  await Promise.all([admin.connect(), producer.connect()]);
  onTestFinished(async () => void (await Promise.all([admin.disconnect(), producer.disconnect()])));

  const name = `topic-${randomUUID()}`;
  const configEntries = Object.entries(settings).map(([name, value]) => ({ name, value }));
  async function create() {
    await admin.createTopics({
      topics: [{ topic: name, numPartitions: partitions, replicationFactor: replicas, configEntries }],
      waitForLeaders: false,
    });
    await expect.poll(() => admin.fetchTopicOffsets(name)).toHaveLength(partitions);
  }
  await create();

  const properties = { "bootstrap.servers": address };
  return {
    name,
    kafka,
    admin,
    properties,
    create,
    send: (...messages: (string | Message)[]) =>
      producer.send({
        topic: name,
        messages: messages.map((each) => (typeof each === "string" ? { value: each } : each)),
      }),
    /** The trigger "read" on this topic, in a group of the topic's name. */
    trigger: ({ properties: more, ...keys }: { properties?: object; [key: string]: unknown } = {}) => ({
      id: "read",
      type: "kafka.RealtimeTrigger",
      topic: name,
      groupId: name,
      properties: { ...properties, ...more },
      ...keys,
    }),
    async committed() {
      const [offsets] = await admin.fetchOffsets({ groupId: name, topics: [name] });
      return offsets.partitions.reduce((sum, { offset }) => sum + Math.max(0, Number(offset)), 0);
    },
  };
}

export const FROM_THE_START = { "auto.offset.reset": "earliest" };

export async function whenHealthy(service: TestService, flow?: string) {
  await expect.poll(() => service.trigger("read", flow)).toMatchObject({ lag: expect.any(Number), failingSince: null });
}

/** One field of each event that started an execution, oldest first. */
export async function started(service: TestService, field = "value", flow?: string) {
  const events = await service.events(flow);
  return events.filter(({ outcome }) => outcome === "STARTED").map(({ data }) => data[field]);
}
